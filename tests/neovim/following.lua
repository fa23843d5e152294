-- A user turns the picture from red to green without saving, and stays until the test kills the editor.

local client = require("client")

client.run(function()
  client.start({ followTyping = true })
  client.open("a.wgsl")
  client.go_to("1, 0, 0")
  client.press("r0f0r1")
  client.wait("the end", function()
    return false
  end)
end)
