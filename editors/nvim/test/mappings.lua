-- The user's own keys, against the scripted server.
local script = require('script')

local T = {}

local tabs = {
  ['plain'] = [[vim.cmd('inoremap <Tab> mine')]],
  ['buffer-local'] = [[vim.cmd('inoremap <buffer> <Tab> mine')]],
  ['recursive'] = [[vim.cmd('inoremap <Plug>(m) mine') vim.cmd('imap <buffer> <Tab> <Plug>(m)')]],
  ['expr'] = [[vim.cmd("inoremap <buffer><expr> <Tab> 'mi' .. 'nex' .. \"\\<BS>\"")]],
  ['Lua expr'] = [[vim.keymap.set('i', '<Tab>', function() return 'minex<BS>' end, { expr = true, buffer = 0 })]],
  ['Lua'] = [[vim.keymap.set('i', '<Tab>', function() vim.api.nvim_feedkeys('mine', 'in', false) end)]],
  ['two-mode'] = [[vim.cmd('noremap! <buffer> <Tab> mine')]],
}

for kind, map in pairs(tabs) do
  for _, when in ipairs({ 'before', 'after' }) do
    T[('a %s Tab mapping made %s attaching keeps working'):format(kind, when)] = function(e)
      local early = ('vim.api.nvim_create_autocmd("BufReadPre", { callback = function() %s end })'):format(map)
      script.start(e, '', when == 'before' and early or '')
      e:open('a.py', 'x = ▮', true)
      e:lua(when == 'after' and map or '')
      e:keys('<Tab>')
      script.suggest(e, '.foo')
      e:keys('<Tab>')
      e:keys('<Tab>')
      script.suggest(e, '.bar')
      e:keys('_<Tab>')
      e:expect('x = mine.foomine_mine▮')
    end
  end
end

T['a mapping made while a suggestion shows is kept'] = function(e)
  script.offer(e, 'x = ▮', 'foo')
  e:lua(tabs['buffer-local'])
  e:keys('<C-]>')
  e:keys('<Tab>')
  e:expect('x = mine▮')
end

T['Tab still jumps in a snippet'] = function(e)
  script.start(e)
  e:open('a.py', '▮', true)
  e:lua('vim.snippet.expand("f($1, $2)")')
  e:wait_for('vim.fn.col(".") == 3')
  script.suggest(e, 'one')
  e:keys('<Tab>')
  e:keys('<Tab>')
  e:expect('f(one, ▮)')
end

T['the menu takes Tab, and the ghost returns after it'] = function(e)
  local init = [[
    vim.o.completeopt = 'menuone,noselect'
    vim.cmd('inoremap <expr> <Tab> pumvisible() ? "<C-n>" : "<Tab>"')
  ]]
  script.start(e, '', init)
  e:open('a.py', 'food = 1\nx = f▮', true)
  script.suggest(e, 'ood + 1')
  e:keys('<C-n>')
  e:wait_for('vim.fn.pumvisible() == 1 and not require("pushdown").is_visible()')
  e:keys('<Tab>')
  e:expect('food = 1\nx = food▮')
  e:keys('<C-y>')
  e:expect_screen('food = 1\nx = food + 1')
end

T['a menu is reported as asked for only after a control key'] = function(e)
  script.start(e)
  e:open('a.py', '▮', true)
  e:keys('f')
  e:lua('vim.lsp.omnifunc(1, "")')
  e.equal(e:get('server.last("textDocument/completion").invoked == nil'), true)
  e:keys('o<C-x><C-o>')
  e.equal(e:get('server.last("textDocument/completion").invoked'), true)
end

T['the trigger closes the menu'] = function(e)
  script.start(e, 'settings = { manualOnly = true }', [[vim.o.completeopt = 'menuone,noselect']])
  e:open('a.py', 'food = 1\nx = f▮', true)
  e:keys('<C-n>')
  e:keys('<M-\\>')
  script.suggest(e, 'un')
  e.match(e:screen(), '^food = 1\nx = fun +1/1$')
end

T['the trigger and typing work with autocomplete on'] = function(e)
  script.start(e, '', 'vim.o.autocomplete = true')
  e:open('a.py', 'food = 1\nx = ▮', true)
  e:type('f')
  e:wait_for('vim.fn.pumvisible() == 1')
  e:keys('<M-\\>')
  script.suggest(e, 'un(1)')
  e:keys('<Tab>')
  e:expect('food = 1\nx = fun(1)▮')
end

T['hide_when can keep the ghost beside the menu'] = function(e)
  script.start(e, 'hide_when = function() return false end', [[vim.o.completeopt = 'menuone,noselect']])
  e:open('a.py', 'food = 1\nx = f▮', true)
  script.suggest(e, 'un(\n)')
  e:keys('<C-n>')
  e:wait_for('vim.fn.pumvisible() == 1')
  e:keys('<Tab>')
  e:expect('food = 1\nx = fun(\n)▮')
end

T['keys can be changed, and accept() works in an expr mapping'] = function(e)
  local init = [[
    vim.keymap.set('i', '<C-j>', function() return require('pushdown').accept() and '' or '!' end, { expr = true })
  ]]
  script.start(e, 'keys = { accept = false, accept_word = "<C-l>" }', init)
  e:open('a.py', 'x = ▮', true)
  script.suggest(e, 'a + b')
  e.equal(e:get('vim.fn.maparg("<Tab>", "i", false, true).buffer'), 0)
  e:keys('<C-l>')
  e:keys('<C-j><C-j>')
  e:expect('x = a + b!▮')
end

T['the trigger key is not taken from the user'] = function(e)
  script.start(e, '', [[vim.keymap.set('i', '<M-\\>', 'mine')]])
  e:open('a.py', '▮', true)
  e:keys('<M-\\>')
  e:expect('mine▮')
end

return T
