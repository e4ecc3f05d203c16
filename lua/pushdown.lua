-- Plugin managers put the repository's root on 'runtimepath'. The plugin is in editors/nvim.
local plugin = vim.fs.normalize(debug.getinfo(1, 'S').source:sub(2) .. '/../../editors/nvim')
vim.opt.runtimepath:append(plugin)
return dofile(plugin .. '/lua/pushdown/init.lua')
