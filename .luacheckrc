-- Our Lua runs in Neovim, which embeds LuaJIT.
std = "luajit"
globals = { "vim" }
include_files = { ".luacheckrc", "tests/**/*.lua" }
