-- Runs the server. One serves every project in this Neovim, since each would hold its own copy of the model.
local config = require('pushdown.config')
local cursor = require('pushdown.cursor')
local server = require('pushdown.server')
local session = require('pushdown.session')
local status = require('pushdown.status')

local M = {}

local root_markers = { '.git', 'go.mod', 'pyproject.toml', 'package.json', 'pom.xml', 'build.gradle' }

-- A server that crashes more often than this is left stopped.
local max_crashes = 3
local crashes = 0

-- Whether opening a file may start the server: not while it is being looked for, nor after that has failed.
local may_start = true

---@type fun(client: vim.lsp.Client)[]
local awaiting_start = {}

---@return vim.lsp.Client?
local function running()
  return vim.iter(vim.lsp.get_clients({ name = 'pushdown', _uninitialized = true })):find(function(client)
    return not client:is_stopped()
  end)
end

---@param client vim.lsp.Client
---@param buf integer
local function add_workspace(client, buf)
  local root = vim.fs.root(buf, root_markers)
  local folders = client.workspace_folders or {}
  if not root or vim.iter(folders):any(function(folder)
    return folder.name == root
  end) then
    return
  end
  local folder = { uri = vim.uri_from_fname(root), name = root }
  client.workspace_folders = vim.list_extend(folders, { folder })
  client:notify('workspace/didChangeWorkspaceFolders', { event = { added = { folder }, removed = {} } })
end

local last_key = ''
vim.on_key(function(_, typed)
  last_key = typed ~= '' and typed or last_key
end)

---Adds what only the editor knows to requests, whichever plugin sends them.
---@param client vim.lsp.Client
local function amend_requests(client)
  local request = client.request
  ---@diagnostic disable-next-line: duplicate-set-field
  function client.request(self, method, params, handler, buf)
    if method == 'textDocument/completion' and vim.fn.keytrans(last_key):find('<C%-[^<]+>$') then
      -- A menu that follows a control key was asked for. The server alone could only guess that by the clock.
      params = vim.tbl_extend('force', params, { invoked = true })
    elseif method == 'codeAction/resolve' and handler then
      -- Neovim does not check an edit against version 0, and tells the server of changes after a delay.
      buf = buf ~= 0 and buf or vim.api.nvim_get_current_buf()
      local tick, reply = vim.b[buf].changedtick, handler
      handler = function(err, result, context)
        if vim.api.nvim_buf_is_loaded(buf) and vim.b[buf].changedtick == tick then
          return reply(err, result, context)
        end
        local code = vim.lsp.protocol.ErrorCodes.ContentModified
        return reply({ code = code, message = 'the buffer changed, so nothing was written' }, nil, context)
      end
    end
    return request(self, method, params, handler, buf)
  end
end

---@param client vim.lsp.Client
local function on_init(client)
  -- Otherwise `vim.lsp.inline_completion`, if the user has it on for another server, would draw a second ghost.
  client.server_capabilities.inlineCompletionProvider = nil
  amend_requests(client)
  vim.schedule(function()
    M.send_settings()
    vim.iter(vim.api.nvim_list_bufs()):filter(vim.api.nvim_buf_is_loaded):each(M.attach)
    while #awaiting_start > 0 do
      table.remove(awaiting_start, 1)(client)
    end
  end)
end

---@param problem? string
local function fail(problem)
  may_start, awaiting_start = false, {}
  status.set({ state = 'error', message = problem })
end

---@param code integer
---@param signal integer
local function on_exit(code, signal)
  if running() or vim.v.exiting ~= vim.NIL or status.current.state == 'building' then
    return
  elseif code == 0 and (signal == 0 or signal == vim.uv.constants.SIGTERM) then
    return status.set({ state = 'stopped' })
  end
  crashes = crashes + 1
  if crashes > max_crashes then
    return fail('the server keeps stopping\nSee :Pushdown log, then run :Pushdown restart.')
  end
  M.start(false)
end

---@param cmd string[]|pushdown.Transport
local function launch(cmd)
  if running() then
    return
  end
  status.set({ state = 'starting' })
  may_start = true
  local id = vim.lsp.start({
    name = 'pushdown',
    cmd = cmd,
    root_dir = config.filetypes[vim.bo.filetype] and vim.fs.root(0, root_markers) or nil,
    settings = config.server_settings(),
    capabilities = {
      general = { positionEncodings = { 'utf-16' } },
      workspace = { workspaceEdit = { documentChanges = true } },
      experimental = { pushdown = { offersDownload = true, reportsCursor = true, selectsPlaceholder = true } },
    },
    handlers = {
      ['pushdown/status'] = function(_, params)
        status.set(params)
      end,
      ['window/showMessage'] = function(_, params)
        local levels = { vim.log.levels.ERROR, vim.log.levels.WARN }
        status.notify(params.message:gsub('^Pushdown: ', ''), levels[params.type])
      end,
    },
    on_init = on_init,
    on_attach = function(_, buf)
      session.attach(buf)
      cursor.attach(buf)
    end,
    on_exit = vim.schedule_wrap(on_exit),
  }, { attach = false })
  if not id then
    fail('the server could not be run. See :checkhealth pushdown')
  end
end

---@type pushdown.Found
local function launch_found(path, problem)
  if path then
    launch({ path, 'serve' })
  else
    fail(problem)
  end
end

---Starts the server unless it runs, building it first if need be.
---@param online boolean whether a build may download Go modules
---@param started? fun(client: vim.lsp.Client) not called if the server cannot be started
function M.start(online, started)
  local client, named = running(), config.options.server
  if client and client.initialized then
    return started and started(client)
  end
  awaiting_start[#awaiting_start + 1] = started
  if type(named) == 'function' then
    launch(named)
  elseif not client then
    may_start = false
    server.find_or_build(online, launch_found)
  end
end

local function stop()
  local client = running()
  crashes = 0
  if client then
    client:stop(true)
  end
end

function M.restart()
  stop()
  M.start(false)
end

---Builds the server and, unless another comes first in the search, runs the new one.
function M.rebuild()
  local before = status.current
  server.build(true, function(path, problem)
    if path then
      local first = server.find()
      if first and first ~= path then
        status.notify(first .. ' comes before the new build; see :help pushdown-server', vim.log.levels.WARN)
      end
      return M.restart()
    end
    status.notify(problem --[[@as string]], vim.log.levels.ERROR)
    status.set(running() and before or { state = 'stopped', message = problem })
  end)
end

---Serves a buffer if it is a file in a supported language, and stops serving it otherwise.
---@param buf integer
function M.attach(buf)
  local client = running()
  if
    not config.filetypes[vim.bo[buf].filetype]
    or vim.bo[buf].buftype ~= ''
    or vim.api.nvim_buf_get_name(buf) == ''
  then
    if client and client.attached_buffers[buf] then
      vim.lsp.buf_detach_client(buf, client.id)
    end
  elseif client and client.initialized then
    add_workspace(client, buf)
    vim.lsp.buf_attach_client(buf, client.id)
  elseif may_start then
    M.start(false)
  end
end

---Applies the options to the running server.
function M.send_settings()
  local client, settings = running(), config.server_settings()
  if client and client.initialized and not vim.deep_equal(client.settings, settings) then
    client.settings = settings
    client:notify('workspace/didChangeConfiguration', { settings = settings })
  end
end

vim.api.nvim_create_autocmd('LspProgress', {
  group = vim.api.nvim_create_augroup('pushdown.client', {}),
  callback = function(event)
    local client = running()
    if client and client.id == event.data.client_id then
      status.progress(event.data.params.value)
    end
  end,
})

return M
