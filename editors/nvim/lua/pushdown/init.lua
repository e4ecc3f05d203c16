-- Pushdown for Neovim. This module is the public interface, described in doc/pushdown.txt.
--
-- `server` finds or builds the binary and `client` runs it. `session` asks for ghost text and owns what is on
-- screen, with `suggestion` for the text, `ghost` for the drawing and `keys` for the mappings. None of them is
-- loaded before a supported file is opened or a command is run.
local M = {}

local loaded = false

---Defines the command and starts watching for supported files. Only the first call has an effect.
function M.load()
  if loaded then
    return
  end
  loaded = true
  if vim.fn.has('nvim-0.12') == 0 then
    vim.notify('Pushdown needs Neovim 0.12 or later', vim.log.levels.ERROR)
    return
  end
  vim.api.nvim_create_user_command('Pushdown', function(call)
    require('pushdown.commands').run(call.args)
  end, {
    nargs = '*',
    desc = 'Control Pushdown',
    complete = function(lead, line, position)
      return require('pushdown.commands').complete(lead, line:sub(1, position))
    end,
  })

  ---@param buf integer
  local function visit(buf)
    if package.loaded['pushdown.client'] or require('pushdown.config').filetypes[vim.bo[buf].filetype] then
      require('pushdown.client').attach(buf)
    end
  end
  -- BufNew is the event by which `:write` gives a buffer its first name.
  vim.api.nvim_create_autocmd({ 'FileType', 'BufFilePost', 'BufNew' }, {
    group = vim.api.nvim_create_augroup('pushdown', {}),
    callback = function(event)
      visit(event.buf)
    end,
  })
  -- A plugin manager may load the plugin late, and call setup() only after that.
  vim.schedule(function()
    vim.iter(vim.api.nvim_list_bufs()):filter(vim.api.nvim_buf_is_loaded):each(visit)
  end)
end

---Replaces the options. Calling it is optional, and calling it again updates a running server.
---@param options? pushdown.UserOptions
function M.setup(options)
  require('pushdown.config').set(options or {})
  M.load()
  if package.loaded['pushdown.client'] then
    require('pushdown.client').send_settings()
  end
end

---Accepts the suggestion on screen, or its next word or line. It may be called from an `<expr>` mapping.
---@param unit? pushdown.Unit
---@return boolean accepted false if there was none
function M.accept(unit)
  return require('pushdown.session').accept(unit or 'all')
end

---Shows another suggestion for the same place.
---@param step? integer 1 for the next, which is the default, and -1 for the previous
---@return boolean cycled false if there was none on screen
function M.cycle(step)
  return require('pushdown.session').cycle(step or 1)
end

---Hides the suggestion until the text or the cursor changes.
---@return boolean dismissed false if there was none
function M.dismiss()
  return require('pushdown.session').dismiss()
end

---Asks for a suggestion, even in prose or where the model is unsure.
function M.trigger()
  require('pushdown.session').trigger()
end

---@return boolean
function M.is_visible()
  return require('pushdown.session').is_visible()
end

---Returns a few words for 'statusline', or nothing in a buffer that Pushdown does not serve.
---@return string
function M.statusline()
  return require('pushdown.status').line()
end

return M
