-- The server on PATH with a real model. The compilers judge the files that result.
local T = {}

local function start(e, init, env)
  local setup =
    [[require('pushdown').setup({ settings = { model = 'HuggingFaceTB/SmolLM2-135M', minConfidence = 0 } })]]
  e:start(setup .. '\n' .. (init or ''), { env = env })
end

local compilers = {
  py = { 'python3.14', '-c', 'import sys; compile(open(sys.argv[1], "rb").read(), "file", "exec")' },
  go = { 'gofmt', '-e' },
}

---Saves the buffer and returns its bytes, once the language's compiler has parsed them.
local function parsed(e)
  local bytes, path = e:save()
  local result = vim.system(vim.list_extend(vim.deepcopy(compilers[path:match('%w+$')]), { path })):wait()
  assert(result.code == 0, ('%s\n%s'):format(bytes, result.stderr))
  return bytes
end

local function accept(e)
  e:wait_for('require("pushdown").is_visible()')
  local shown = e:screen()
  e:keys('<Tab><Esc>')
  e.equal(e:screen(), shown)
end

local function await_edit(e, keys)
  local tick = e:get('vim.b.changedtick')
  e:keys(keys)
  e:wait_for('vim.b.changedtick > ' .. tick)
end

T['ghost text completes a line as it is typed'] = function(e)
  start(e)
  e:open('a.py', 'class Point:\n    def __init__(self, x, y):\n        self.x = x▮\n', true)
  e:type('\rself.y')
  accept(e)
  e.match(parsed(e), '\n        self%.x = x\n        self%.y = y\n')
  e.match(e:get('require("pushdown").statusline()'), '^Pushdown')
end

T['ghost text works in auto-closed brackets, after other scripts, in a CRLF file'] = function(e)
  start(e, [[vim.keymap.set('i', '(', '()<C-g>U<Left>')]])
  e:open('a.py', 'names = ["a", "b"]\r\nsmile = "😀μ"; count = ▮\r\nprint(count)\r\n', true)
  e:type('len(na')
  accept(e)
  e.match(parsed(e), '^names[^\r]*\r\nsmile = "😀μ"; count = len%(na%w+%)[^\r]*\r\nprint%(count%)\r\n$')
end

T['a header comes with a body'] = function(e)
  start(e)
  e:open('a.py', 'rows = [1, 2, 3]\n\nfor row i▮\n', true)
  accept(e)
  e.match(parsed(e), '\nfor row in [^\n]+:\n    %S')
end

T['the trigger gives alternatives'] = function(e)
  start(e)
  e:open('a.py', 'import os\n\npath = os.▮\n', true)
  e:keys('<M-\\>')
  e:wait('alternatives', function()
    return e:screen():find(' 1/[23]')
  end)
  local first = e:screen():match('path = [^\n]-%f[ ] +1/'):gsub(' +1/', '')
  e:keys('<M-]>')
  e:keys('<Tab>')
  local second = parsed(e):match('path = os%.%a[^\n]*')
  assert(second and second ~= first, second)
end

T['the dropdown works with no model, which is announced'] = function(e)
  start(e, '', { PUSHDOWN_HOME = e.dir .. '/empty' })
  e:open('a.py', 'subtotal = 1\nprint(▮)\n', true)
  e:wait_message(':Pushdown pull')
  e:keys('subt<C-x><C-o>')
  e:expect('subtotal = 1\nprint(subtotal▮)')
  e.equal(parsed(e), 'subtotal = 1\nprint(subtotal)\n')
end

T['generate writes code under a comment, in one undo step'] = function(e)
  local file = 'numbers = [1, 2, 3]\n\n# print each of the numbers\n'
  start(e)
  e:open('a.py', (file:gsub('# ', '# ▮')))
  await_edit(e, ':Pushdown generate<CR>')
  e.match(parsed(e), '# print each of the numbers\n.*print%(')
  e:keys('u')
  e.equal(e:save(), file)
end

T['implement fills a stub from the code action menu'] = function(e)
  start(
    e,
    [[
    vim.ui.select = function(items, _, choose)
      choose(vim.iter(items):find(function(item) return item.action.title == 'Implement function' end))
    end
  ]]
  )
  e:open('a.py', 'def add(a, b):\r\n    """Return the sum of a and b."""\r\n    ▮pass\r\n')
  await_edit(e, 'gra')
  e.match(parsed(e), '^def add%(a, b%):\r\n    """Return the sum of a and b."""\r\n    return a %+ b\r\n$')
end

T['ghost text and the dropdown work beside gopls'] = function(e)
  e:write('go.mod', 'module example\n\ngo 1.22\n')
  start(
    e,
    [[
    vim.o.completeopt, vim.o.signcolumn = 'menu,noselect', 'no'
    vim.lsp.config('gopls', { cmd = { 'gopls' }, filetypes = { 'go' }, root_markers = { 'go.mod' } })
    vim.lsp.enable('gopls')
  ]],
    { GOTELEMETRY = 'off', GOPROXY = 'off' }
  )
  e:open(
    'a.go',
    'package example\n\nfunc sum(values []int) int {\n\ttotal := 0\n\tfor _, v := range values {\n\t\ttotal += v\n\t}▮\n}\n'
  )
  e:wait_attached('gopls')
  e:wait_for('#vim.diagnostic.get(0) > 0')
  e:type('oreturn t')
  e:keys('<C-x><C-o>')
  e:wait_for('vim.fn.pumvisible() == 1')
  e.equal(
    e:lua([[
      local offered = {}
      for _, item in ipairs(vim.fn.complete_info().items) do
        offered[vim.lsp.get_client_by_id(item.user_data.nvim.lsp.client_id).name] = true
      end
      return offered
    ]]),
    { gopls = true, pushdown = true }
  )
  e:keys('<C-e>')
  accept(e)
  e.match(parsed(e), '\t}\n\treturn total\n}\n$')
  e:wait_for('#vim.diagnostic.get(0) == 0')
end

T['checkhealth runs the model'] = function(e)
  start(e)
  e:keys(':silent checkhealth pushdown<CR>')
  e:wait_for('vim.bo.filetype == "checkhealth"')
  local report = e:text()
  e.match(report, 'OK executable: .*OK model .*SmolLM2%-135M.*OK run')
  assert(not report:find('ERROR'), report)
end

return T
