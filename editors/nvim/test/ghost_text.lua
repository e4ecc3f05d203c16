-- Drawing, typing through and accepting, against the scripted server.
local script = require('script')
local offer, suggest = script.offer, script.suggest

local T = {}

-- The screen must read as the buffer does after accepting.
local shapes = {
  ['one line'] = { 'x = ▮', 'foo(1)', 'x = foo(1)▮' },
  ['before other text'] = { 'x = f▮ + 1', 'oo()', 'x = foo()▮ + 1' },
  ['several lines'] = { 'if ▮\nend = 1', 'a:\n    b()\n\n    c()', 'if a:\n    b()\n\n    c()▮\nend = 1' },
  ['a new line first'] = { 'if a:▮', '\n    b()', 'if a:\n    b()▮' },
  ['text pushed to the last line'] = { 'x = [▮] + y', '\n    1,\n', 'x = [\n    1,\n▮] + y' },
  ['a closer written again'] = {
    'def area(wid▮)',
    { text = 'width):\n    return width', back = 3, forward = 1 },
    'def area(width):\n    return width▮',
  },
  ['closers with text between'] = { 'f(g("a▮"))', { text = 'b", 1), 2)', forward = 3 }, 'f(g("ab", 1), 2)▮' },
  ['a closer moved down'] = { 'f(▮)', { text = '\n    1,\n)', forward = 1 }, 'f(\n    1,\n)▮' },
  ['a dedent'] = { 'if a:\n    b\n    els▮', { text = 'else:\n    c', back = 7 }, 'if a:\n    b\nelse:\n    c▮' },
  ['a dedent of a blank line'] = { 'if a:\n\t\t▮', { text = '\tb', back = 2 }, 'if a:\n\tb▮' },
  ['a deeper indent'] = { 'if a:\nre▮', { text = '    return', back = 2 }, 'if a:\n    return▮' },
  ['tabs'] = { '\tab▮', 'c\t# d\n\t\te\tf', '\tabc\t# d\n\t\te\tf▮' },
  ['other scripts'] = {
    's = "😀μ"; é("日▮")',
    { text = '日本", 语)', back = 1, forward = 2 },
    's = "😀μ"; é("日本", 语)▮',
  },
  ['a character with the same first byte'] = { 'x = é▮', { text = 'è1', back = 1 }, 'x = è1▮' },
}

local function as_shown(text)
  local lines = vim.split(text:gsub('▮', ''), '\n')
  for index, line in ipairs(lines) do
    while line:find('\t') do
      line = line:gsub('^(.-)\t', function(before)
        return before .. (' '):rep(4 - #before % 4)
      end)
    end
    lines[index] = line
  end
  return table.concat(lines, '\n')
end

for name, shape in pairs(shapes) do
  local marked, item, want = unpack(shape)
  for unit, key in pairs({ whole = '<Tab>', ['by words'] = '<M-Right>', ['by lines'] = '<M-Down>' }) do
    T[('draws %s and accepts it %s'):format(name, unit)] = function(e)
      offer(e, marked, item)
      e.equal(e:text(), marked)
      repeat
        e.equal(e:screen(), as_shown(want))
        e:keys(key)
      until not e:get('require("pushdown").is_visible()')
      -- Word by word, there is nothing more to accept once only the closers are left.
      e.equal(
        e:text():gsub('▮', ''),
        (
          string.gsub(want --[[@as string]], '▮', '')
        )
      )
      if key == '<Tab>' then
        e:expect(want)
      end
    end
  end
end

T['counts the lines that are below the window'] = function(e)
  offer(e, 'x = ▮', '[' .. ('\n1,'):rep(30) .. ']')
  e.match(e:screen(), ('^x = %%[ +%%+%d below\n1,'):format(31 - e:get('vim.fn.winheight(0)')))
end

T['works at the end of a 2 MB line'] = function(e)
  local line = 'x = [' .. ('1, '):rep(700000)
  offer(e, line .. '▮]', { text = '2, 3]', forward = 1 })
  e:type('2')
  e:keys('<Tab>')
  assert(e:text() == line .. '2, 3]▮')
end

T['asks on each key with no wait, in UTF-16, after sending the change'] = function(e)
  script.start(e)
  e:open('a.py', '"😀"▮', true)
  e:keys('.')
  local received = e:get('server.received')
  local request, change = received[#received], received[#received - 1]
  e.equal(change.method, 'textDocument/didChange')
  e.equal(request.params.position, { line = 0, character = 5 })
  e.equal(request.params.context.triggerKind, 2)
end

T['cancels a stale request and drops its answer'] = function(e)
  script.start(e)
  e:open('a.py', 'x = ▮', true)
  local stale = script.await(e, 'inlineCompletion')
  e:type('f')
  e.equal(e:get('server.last("cancelRequest").id'), stale)
  e:lua('server.suggest(...)', stale, { 'bar' })
  e.equal(e:screen(), 'x = f')
  suggest(e, 'oo')
  e.equal(e:screen(), 'x = foo')
end

for name, key in pairs({ Escape = '<Esc>', ['CTRL-C'] = '<C-c>', ['CTRL-O'] = '<C-o>v' }) do
  T['clears and gives the keys back on ' .. name] = function(e)
    offer(e, 'x = ▮', 'foo')
    e:keys(key)
    e:expect_screen('x =')
    e.equal(e:get('vim.fn.maparg("<Tab>", "i", false, true).buffer'), 0)
  end
end

T['drops an answer that comes after Insert mode'] = function(e)
  script.start(e)
  e:open('a.py', 'x = ▮', true)
  script.await(e, 'inlineCompletion')
  e:keys('<Esc>')
  suggest(e, 'foo')
  e.equal(e:screen(), 'x =')
end

T['stays steady and asks nothing while typed through'] = function(e)
  offer(e, 'x = ▮', 'föö(1)')
  for _, key in ipairs({ 'f', 'ö', 'ö', '(' }) do
    e:type(key)
    e.equal(e:screen(), 'x = föö(1)')
  end
  e.equal(script.requests(e), 1)
  e:type('2')
  e.equal(e:screen(), 'x = föö(2')
  e.equal(script.requests(e), 2)
end

T['survives auto-closed brackets'] = function(e)
  script.start(e, '', [[vim.keymap.set('i', '(', '()<C-g>U<Left>')]])
  e:open('a.py', 'x = ▮', true)
  suggest(e, 'f(g(1), 2)')
  e:type('f(g(')
  e.equal({ e:text(), e:screen() }, { 'x = f(g(▮))', 'x = f(g(1), 2)' })
  e:keys('<Tab>')
  e:expect('x = f(g(1), 2)▮')
end

T['survives automatic indentation'] = function(e)
  offer(e, 'if a:\n    b\n    els▮', { text = 'else:\n    c', back = 7 })
  e:type('e:')
  e.equal(e:text(), 'if a:\n    b\nelse:▮')
  e:keys('<Tab>')
  e:expect('if a:\n    b\nelse:\n    c▮')
end

T['goes on Backspace and on a move'] = function(e)
  offer(e, 'y = 1\nx = f▮', 'oo')
  e:keys('<BS>')
  e.equal(e:screen(), 'y = 1\nx =')
  suggest(e, 'bar')
  e:keys('<Up>')
  e.equal(e:screen(), 'y = 1\nx =')
end

T['goes when another line changes'] = function(e)
  offer(e, 'y = 1\nx = ▮', 'foo')
  e:lua('vim.fn.setline(1, "y = (")')
  e:keys('<Tab>')
  e:expect('y = (\nx =     ▮')
end

T['type then Tab gives the suggestion once'] = function(e)
  offer(e, 'x = ▮', 'foo()')
  e:keys('fo<Tab>.y')
  e:expect('x = foo().y▮')
end

T['type something else then Tab gives a Tab'] = function(e)
  offer(e, 'x = ▮', 'foo()')
  e:keys('b<Tab>y')
  e:expect('x = b   y▮')
end

T['accepts one word or line at a time'] = function(e)
  offer(e, 'def area(wid▮)', { text = 'th, h):\n    a = width\n    return a', forward = 1 })
  for _, step in ipairs({
    { '<M-Right>', 'def area(width▮)' },
    { '<M-Right>', 'def area(width,▮)' },
    { '<M-Down>', 'def area(width, h):▮' },
    { '<M-Down>', 'def area(width, h):\n    a = width▮' },
    { '<M-Right>', 'def area(width, h):\n    a = width\n    return▮' },
  }) do
    e:keys(step[1])
    e:expect(step[2])
  end
  e.equal(script.requests(e), 1)
end

T['asks again after an accept'] = function(e)
  offer(e, 'x = ▮', 'foo')
  e:keys('<Tab>')
  suggest(e, '()')
  e.equal(e:screen(), 'x = foo()')
end

T['an accept is one undo step'] = function(e)
  script.start(e)
  e:open('a.py', '▮', true)
  e:type('if ')
  suggest(e, 'a:\n    b')
  e:keys('<Tab>()<Esc>')
  for _, want in ipairs({ { 'if a:', '    b()' }, { 'if a:', '    b' }, { 'if ' }, { '' } }) do
    e.equal(e:get('vim.fn.getline(1, "$")'), want)
    e:keys('u')
  end
end

T['keeps CRLF and a BOM'] = function(e)
  offer(e, '\239\187\191y = 1\r\nif ▮\r\n', 'a:\n    b')
  e:keys('<Tab>')
  e.equal(e:save(), '\239\187\191y = 1\r\nif a:\r\n    b\r\n')
end

for _, selection in ipairs({ 'inclusive', 'exclusive' }) do
  T['selects a placeholder, with selection=' .. selection] = function(e)
    offer(e, 'y = 1\nfor r i▮\nz', { text = 'n rows:\n    pass', placeholder = script.range(2, 4, 8) })
    e:lua('vim.o.selection = ... vim.fn.setreg("", "kept")', selection)
    e:keys('<M-Right><Tab>')
    e.equal(e:get('vim.fn.mode()'), 's')
    e:type('f(r)')
    e:expect('y = 1\nfor r in rows:\n    f(r)▮\nz')
    e.equal(e:get('vim.fn.getreg("")'), 'kept')
  end
end

T['cycling fetches the alternatives once and wraps'] = function(e)
  offer(e, 'x = ▮', 'one')
  e:keys('<M-]>')
  e.equal(e:get('server.last("inlineCompletion").context.triggerKind'), 1)
  suggest(e, 'two', 'one', 'three')
  e.match(e:screen(), '^x = two +2/3$')
  e:keys('<M-]><M-]>')
  e.match(e:screen(), '^x = one +1/3$')
  e:keys('<M-[><Tab>')
  e:expect('x = three▮')
end

T['dismissing lasts until the next key'] = function(e)
  offer(e, 'x = ▮', 'foo')
  e:keys('<C-]>')
  e.equal({ e:screen(), script.requests(e) }, { 'x =', 1 })
  e:type('f')
  e.equal({ e:screen(), script.requests(e) }, { 'x = f', 2 })
end

T['manual only asks on the trigger, and says why it got nothing'] = function(e)
  script.start(e, 'settings = { manualOnly = true }')
  e:open('a.py', 'x = ▮', true)
  e:type('f')
  e.equal(script.requests(e), 0)
  e:keys('<M-\\>')
  suggest(e)
  e:lua('server.notify("pushdown/status", { state = "ready", silence = "nothing to add" })')
  e.match(e:screen(), '^x = f +nothing to add$')
  e:type('o')
  e.equal(e:screen(), 'x = fo')
  e:keys('<M-\\>')
  suggest(e, 'o')
  e:keys('<Tab>')
  e:expect('x = foo▮')
end

T['is quiet while a macro is recorded'] = function(e)
  script.start(e)
  e:open('a.py', '▮x')
  e:keys('qq')
  e:type('Aab')
  e.equal(script.requests(e), 0)
end

T['draws one ghost when the built-in inline completion is on'] = function(e)
  script.start(e, '', 'vim.lsp.inline_completion.enable()')
  e:open('a.py', 'x = ▮', true)
  e.equal(e:get('#vim.lsp.get_clients({ method = "textDocument/inlineCompletion" })'), 0)
  suggest(e, 'foo')
  e.equal(e:screen(), 'x = foo')
end

return T
