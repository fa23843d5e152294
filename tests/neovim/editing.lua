-- A user mends and extends an effect whose file has a byte order mark, CRLF, emoji and CJK text.

local client = require("client")

client.run(function()
  client.start({ followTyping = false })
  local effect = client.open("shaders/雨 夜.wgsl")
  client.expect_underlined(effect, { "lerp", "noise2" })

  for _, word in ipairs({ "lerp", "noise2" }) do
    client.go_to(word)
    local here = vim.lsp.util.make_range_params(0, client.encoding()).range
    local actions = client.ask("codeAction", { range = here, context = { diagnostics = {} } })
    vim.lsp.util.apply_workspace_edit(actions[1].edit, client.encoding())
    client.expect_underlined(effect, word == "lerp" and { "noise2" } or {})
  end

  client.go_to("量, 0")
  client.press("a * params.sp<Esc>")
  client.expect_underlined(effect, { "sp" })
  client.press("l")
  local first = client.ask("completion").items[1]
  vim.lsp.util.apply_text_edits({ first.textEdit }, effect, client.encoding())
  client.expect_underlined(effect, {})

  client.go_to("params.\\zsspeed")
  assert(client.ask("hover").contents.value:find("How fast it rains", 1, true))
  client.go_to("mix(\\zs")
  assert(client.ask("signatureHelp").signatures[1].label:find("mix(", 1, true))
  client.equal(client.ask("documentSymbol")[1].name, "Params")
  client.go_to("speed")
  client.equal(#client.ask("references", { context = { includeDeclaration = true } }), 2)
  vim.lsp.util.apply_workspace_edit(client.ask("rename", { newName = "速さ" }), client.encoding())
  vim.cmd("wall")

  client.go_to("noise2")
  vim.lsp.buf.definition()
  client.wait("the library", function()
    return vim.fn.expand("%:t") == "noise.wgsl"
  end)
  client.equal({ vim.fn.expand("<cword>"), vim.bo.readonly }, { "noise2", true })
end)
