-- :checkhealth pushdown
local config = require('pushdown.config')
local server = require('pushdown.server')
local status = require('pushdown.status')

local M = {}

-- `pushdown doctor` checks the model's files and runs it.
local doctor_timeout_ms = 120000

---@param path string
local function check_installation(path)
  local command, settings = { path, 'doctor' }, config.options.settings
  for _, name in ipairs({ 'model', 'device', 'threads', 'onnxruntime' }) do
    command[#command + 1] = settings[name] and ('--%s=%s'):format(name, settings[name])
  end
  local result = vim.system(command, { text = true }):wait(doctor_timeout_ms)
  local explained = false
  for line in vim.gsplit(result.stdout or '', '\n', { trimempty = true }) do
    local verdict, finding = line:match('^(%S+)%s+(.*)')
    if verdict == 'ok' then
      vim.health.ok(finding)
    elseif verdict == 'FAIL' then
      explained = true
      vim.health.error(finding)
    else
      vim.health.info(line)
    end
  end
  if result.code ~= 0 and not explained then
    vim.health.error(('`pushdown doctor` ended with status %d. %s'):format(result.code, result.stderr or ''))
  end
end

function M.check()
  vim.health.start('Server')
  local path, problem = server.find()
  if path then
    vim.health.ok('executable: ' .. path)
    check_installation(path)
  else
    vim.health.error(problem or server.build_obstacle() or 'not built yet: run :Pushdown build')
  end

  vim.health.start('State')
  vim.health.info('state: ' .. status.current.state)
  if status.current.message then
    vim.health.warn(status.current.message)
  end
  if config.options.settings.enabled == false then
    vim.health.warn('turned off', ':Pushdown enable')
  end
  for action, key in vim.spairs(config.options.keys) do
    vim.health.info(('%s: %s'):format(action, key or 'no key'))
  end
end

return M
