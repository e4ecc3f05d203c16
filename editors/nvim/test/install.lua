-- Installing the plugin, and finding or building the server.
local T = {}

local function run(...)
  local result = vim.system({ ... }):wait()
  assert(result.code == 0, result.stderr)
end

---Returns an environment whose PATH has no `pushdown`.
local function without_server(env)
  local folders = vim.tbl_filter(function(folder)
    return vim.fn.executable(folder .. '/pushdown') == 0
  end, vim.split(vim.env.PATH, ':'))
  return vim.tbl_extend('keep', env or {}, { PATH = table.concat(folders, ':'), PUSHDOWN_HOME = vim.fn.tempname() })
end

---Copies the plugin beside a stand-in for the server's source, and returns configuration that loads it.
local function stand_in_checkout(e, main)
  e:write('checkout/go.mod', 'module pushdown\n\ngo 1.22\n\nrequire example.invalid/absent v1.0.0\n')
  e:write('checkout/cmd/pushdown/main.go', main)
  vim.fn.mkdir(e.dir .. '/checkout/editors')
  run('cp', '-R', e.plugin, e.dir .. '/checkout/editors')
  return ('vim.opt.runtimepath:prepend(%q)'):format(e.dir .. '/checkout/editors/nvim')
end

local function edit_python(e)
  e:keys(':edit a.py<CR>')
end

T['vim.pack installs it, and it builds its server once'] = function(e)
  -- The working tree, committed, so that changes not yet in HEAD are tested too.
  local origin = e.dir .. '/pushdown'
  run('git', 'init', '-q', origin)
  local git = { 'git', '-C', e.checkout, '--git-dir', origin .. '/.git', '--work-tree', e.checkout }
  run(unpack(vim.list_extend(vim.deepcopy(git), { 'add', '-A' })))
  run('git', '-C', origin, '-c', 'user.name=test', '-c', 'user.email=test@example.invalid', 'commit', '-qm', 'Test')
  local init = ([[
    vim.pack.add({ %q }, { confirm = false })
    require('pushdown').setup({})
  ]]):format('file://' .. origin)
  e.timeout_ms = e.timeout_ms * 3
  local env = without_server()
  e:start(init, { bare = true, env = env })
  edit_python(e)
  e.equal(e:get('require("pushdown").statusline()'), 'Pushdown building')
  e:wait_message(':Pushdown pull')
  e:wait_attached()
  e:keys(':help pushdown-keys<CR>')
  e.match(e:get('vim.api.nvim_buf_get_name(0)'), '/pack/.*/pushdown.txt$')
  e:expect_no_errors()

  e:close()
  e:start(init, { bare = true, env = env })
  edit_python(e)
  e:wait_attached()
  assert(not table.concat(e:get('messages')):find('build'))
end

T['the root of the repository works as a plugin with no setup'] = function(e)
  e:start(('vim.opt.runtimepath:prepend(%q)'):format(e.checkout), { bare = true, env = { PUSHDOWN_HOME = e.dir } })
  e.equal(e:get('package.loaded["pushdown.client"] == nil'), true)
  edit_python(e)
  e:wait_attached()
end

T['it can be loaded after the file'] = function(e)
  e:start('', { bare = true, env = { PUSHDOWN_HOME = e.dir } })
  edit_python(e)
  e:lua('vim.opt.runtimepath:append(...) vim.cmd("runtime plugin/pushdown.lua")', e.checkout)
  e:wait_attached()
end

T['the server option may name a folder, and a wrong one is reported'] = function(e)
  e:start([[require('pushdown').setup({ server = 'nowhere' })]], { env = without_server() })
  edit_python(e)
  e:wait_message('the "server" option is wrong')
  e:lua('require("pushdown").setup({ server = ... })', vim.fs.dirname(vim.fn.exepath('pushdown')))
  e:keys(':Pushdown restart<CR>')
  e:wait_attached()
end

for _, folder in ipairs({ 'data/nvim/pushdown', 'checkout' }) do
  T['a release archive is found in ' .. folder] = function(e)
    local init = stand_in_checkout(e, '')
    vim.fn.mkdir(vim.fs.joinpath(e.dir, folder), 'p')
    assert(vim.uv.fs_symlink(vim.fn.exepath('pushdown'), vim.fs.joinpath(e.dir, folder, 'pushdown')))
    e:start(init, { bare = true, env = without_server() })
    edit_python(e)
    e:wait_attached()
  end
end

T['with no server and no Go, it says what to do'] = function(e)
  e:start(stand_in_checkout(e, ''), { bare = true, env = { PATH = e.dir } })
  edit_python(e)
  e:wait_message('no Go to build it')
  e.match(e:get('vim.fn.execute("Pushdown status")'), 'release archive')
end

T['an automatic build downloads nothing'] = function(e)
  local init = stand_in_checkout(e, 'package main\n\nimport _ "example.invalid/absent"\n\nfunc main() {}\n')
  -- Were the plugin to leave this proxy in force, Go would complain of it instead.
  e:start(init, { bare = true, env = without_server({ GOFLAGS = '-mod=mod', GOPROXY = 'file://' .. e.dir }) })
  edit_python(e)
  e:wait_message('run :Pushdown build')
end

T["a failed build shows the compiler's words"] = function(e)
  local init = stand_in_checkout(e, 'package main\n\nfunc main() { oops }\n')
  e:write('checkout/go.mod', 'module pushdown\n')
  e:start(init, { bare = true, env = without_server({ GOPROXY = 'off' }) })
  e:keys(':Pushdown build<CR>')
  e:wait_message('undefined: oops')
end

return T
