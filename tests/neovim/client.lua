-- This starts `shaderlive lsp` with Neovim's own client, from version 0.7 on. tests/it/neovim.rs runs the scripts.

local M = {}

--- This many milliseconds pass only when a test fails.
local PATIENCE = 60000

local client_id

---@param what string
---@param holds fun(): any
function M.wait(what, holds)
  assert(vim.wait(PATIENCE, holds, 5), "never saw " .. what .. "; problems: " .. vim.inspect(vim.diagnostic.get()))
end

---@param found any
---@param expected any
function M.equal(found, expected)
  if not vim.deep_equal(found, expected) then
    error(vim.inspect(found) .. " is not " .. vim.inspect(expected), 2)
  end
end

---@param settings table
function M.start(settings)
  client_id = vim.lsp.start_client({
    name = "shaderlive",
    cmd = { vim.env.SHADERLIVE, "lsp" },
    root_dir = vim.fn.getcwd(),
    init_options = settings,
    flags = { debounce_text_changes = 0 },
  })
  M.wait("the server", function()
    local client = vim.lsp.get_client_by_id(client_id)
    return client and client.initialized
  end)
end

---@return string
function M.encoding()
  return vim.lsp.get_client_by_id(client_id).offset_encoding
end

---@param name string
---@return integer buffer
function M.open(name)
  vim.cmd("edit " .. vim.fn.fnameescape(name))
  vim.lsp.buf_attach_client(0, client_id)
  return vim.api.nvim_get_current_buf()
end

--- Presses keys, from normal mode.
---@param keys string
function M.press(keys)
  vim.api.nvim_feedkeys(vim.api.nvim_replace_termcodes(keys, true, false, true), "ntx", false)
end

--- Puts the cursor on the first match of a pattern.
---@param pattern string
function M.go_to(pattern)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search(pattern, "c") > 0, "there is no " .. pattern)
end

--- Makes a request about the cursor's place, and waits for the result.
---@param method string
---@param extra table|nil
---@return any
function M.ask(method, extra)
  local parameters = vim.tbl_extend("force", vim.lsp.util.make_position_params(0, M.encoding()), extra or {})
  local response = assert(vim.lsp.buf_request_sync(0, "textDocument/" .. method, parameters, PATIENCE))[client_id]
  return assert(response.result, method .. " gave " .. vim.inspect(response))
end

--- Waits until these words, and no others, are underlined in a buffer.
---@param buffer integer
---@param words string[]
function M.expect_underlined(buffer, words)
  M.wait("problems at " .. vim.inspect(words), function()
    local found = {}
    for _, problem in ipairs(vim.diagnostic.get(buffer)) do
      local line = vim.api.nvim_buf_get_lines(buffer, problem.lnum, problem.lnum + 1, false)[1] or ""
      table.insert(found, line:sub(problem.col + 1, problem.end_col))
    end
    table.sort(found)
    return vim.deep_equal(found, words)
  end)
end

--- Runs a test, and quits with a status that tells how it went.
---@param test fun()
function M.run(test)
  local has_passed, failure = xpcall(test, debug.traceback)
  if not has_passed then
    io.stderr:write(failure .. "\n")
  end
  vim.cmd(has_passed and "qall!" or "cquit!")
end

return M
