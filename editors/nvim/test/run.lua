-- Runs a file of scenarios, each in a Neovim of its own: nvim --clean -l run.lua SUITE [PATTERN]
package.path = vim.fs.dirname(vim.fs.abspath(arg[0])) .. '/?.lua;' .. package.path
local Editor = require('editor')

-- A failure may take a whole timeout, and one fault fails many scenarios.
local max_failures = 3

local suite, ran, failed = require(arg[1]), 0, 0
for name, scenario in vim.spairs(suite) do
  if failed == max_failures then
    break
  end
  if name:find(arg[2] or '') then
    local editor = Editor.new()
    local ok, problem = xpcall(function()
      scenario(editor)
      editor:expect_no_errors()
    end, debug.traceback)
    editor:close()
    io.stdout:write(ok and 'ok    ' or 'FAIL  ', name, '\n', ok and '' or problem .. '\n')
    io.stdout:flush()
    ran, failed = ran + 1, failed + (ok and 0 or 1)
  end
end
io.stdout:write(('%d scenarios, %d failed\n'):format(ran, failed))
os.exit((ran == 0 or failed > 0) and 1 or 0)
