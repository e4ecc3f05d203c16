-- Finds the server's executable, or builds it from the checkout that holds this plugin.
local config = require('pushdown.config')
local status = require('pushdown.status')

local M = {}

---@alias pushdown.Found fun(path?: string, problem?: string)

local suffix = vim.fn.has('win32') == 1 and '.exe' or ''
local checkout = vim.fs.normalize(vim.uv.fs_realpath(debug.getinfo(1, 'S').source:sub(2)) .. '/../../../../..')
local data = vim.fs.joinpath(vim.fn.stdpath('data'), 'pushdown')
local builds = vim.fs.joinpath(data, 'builds')

---@param folder string
---@return string?
local function executable_in(folder)
  local path = vim.fs.joinpath(folder, 'pushdown' .. suffix)
  return vim.fn.executable(path) == 1 and path or nil
end

---Names a build after the commit, so that updating the plugin updates the server.
---@return string
local function build_path()
  local git = vim.fn.executable('git') == 1 and vim.system({ 'git', '-C', checkout, 'rev-parse', 'HEAD' }):wait()
  local commit = git and git.code == 0 and git.stdout:sub(1, 12) or 'source'
  return vim.fs.joinpath(builds, 'pushdown-' .. commit .. suffix)
end

---Returns nothing at all if the server has yet to be built.
---@return string? path
---@return string? problem
function M.find()
  local named = config.options.server
  if type(named) == 'string' then
    named = vim.fs.normalize(named)
    local path = executable_in(named) or vim.fn.exepath(named)
    if path == '' then
      return nil, ('the "server" option is wrong\nNot an executable or its folder: %s'):format(named)
    end
    return vim.fs.abspath(path)
  end
  local on_path = vim.fn.exepath('pushdown')
  local path = on_path ~= '' and on_path or executable_in(data) or executable_in(checkout) or build_path()
  return vim.fn.executable(path) == 1 and path or nil
end

---Returns why the server cannot be built here, if it cannot.
---@return string?
function M.build_obstacle()
  local advice = ('unpack a release archive so that the executable is in %s, or put it on PATH.'):format(data)
  if not vim.uv.fs_stat(vim.fs.joinpath(checkout, 'cmd', 'pushdown')) then
    return 'no server, and no source to build\nTo get one, ' .. advice
  elseif vim.fn.executable('go') == 0 then
    return 'no server, and no Go to build it\nInstall Go and a C compiler, or ' .. advice
  end
  return nil
end

---Moves a finished build into place, where another Neovim may be looking for it, and removes older ones.
---@param draft string
---@param path string
local function install(draft, path)
  vim.uv.fs_rename(draft, path)
  for name in vim.fs.dir(builds) do
    if vim.startswith(name, 'pushdown-') and name ~= vim.fs.basename(path) then
      vim.uv.fs_unlink(vim.fs.joinpath(builds, name))
    end
  end
end

---@type pushdown.Found[]? those who wait for the build that is running
local waiting

---@param online boolean whether Go may download modules, which needs the user to have asked
---@param done pushdown.Found
function M.build(online, done)
  local obstacle = M.build_obstacle()
  if obstacle then
    return done(nil, obstacle)
  elseif waiting then
    return table.insert(waiting, done)
  end
  local callbacks, path = { done }, build_path()
  local draft = vim.fs.joinpath(builds, 'draft-' .. vim.uv.os_getpid() .. suffix)
  waiting = callbacks
  vim.fn.mkdir(builds, 'p')
  status.set({ state = 'building' })
  status.notify('building the server in the background')

  ---@param result vim.SystemCompleted
  local function finished(result)
    waiting = nil
    local problem
    if result.code == 0 and result.signal == 0 then
      install(draft, path)
      status.notify('built the server')
    elseif not online and (result.stderr:find('GOPROXY=off') or result.stderr:find('toolchain not available')) then
      problem = 'run :Pushdown build to fetch Go modules and build'
    else
      problem = 'the server did not build\nIt needs Go and a C compiler. Go said:\n' .. vim.trim(result.stderr)
    end
    for _, callback in ipairs(callbacks) do
      callback(not problem and path or nil, problem)
    end
  end
  local env = { CGO_ENABLED = '1', GOWORK = 'off' }
  if not online then
    env.GOPROXY = 'off'
  end
  local process = vim.system(
    { 'go', 'build', '-buildvcs=false', '-o', draft, './cmd/pushdown' },
    { cwd = checkout, env = env },
    vim.schedule_wrap(finished)
  )
  vim.api.nvim_create_autocmd('VimLeavePre', {
    group = vim.api.nvim_create_augroup('pushdown.build', {}),
    callback = function()
      if waiting then
        process:kill('sigint')
      end
    end,
  })
end

---@param online boolean as for `build`
---@param done pushdown.Found
function M.find_or_build(online, done)
  local path, problem = M.find()
  if path or problem then
    return done(path, problem)
  end
  M.build(online, done)
end

return M
