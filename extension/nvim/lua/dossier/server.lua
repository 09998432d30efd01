--- Requests to the language server.
local M = {}

local START_TIMEOUT_MS = 30000

M.STOPPED = "the server has stopped. :Dossier restart starts it again, and :Dossier log says why"

---@class dossier.Subject
---@field symbol string
---@field root string

--- Nil outside a workspace, and for git's own files: writing a commit message should not start an index.
---@param path string
function M.root_of(path)
  if path == "" or path:find("^%w%w+://") or path:find("[/\\]%.git[/\\]") then
    return nil
  end
  return vim.fs.root(path, { ".git", ".dossier.toml" })
end

---@return vim.lsp.Client?
function M.attached(buffer)
  return vim.lsp.get_clients({ name = "dossier", bufnr = buffer })[1]
end

--- The client for a root, else for the current buffer, else for the current folder. It is started if need be.
---@param root? string
---@return vim.lsp.Client
function M.client(root)
  local here = vim.fs.joinpath(vim.fn.getcwd(), "any")
  root = root or M.root_of(vim.api.nvim_buf_get_name(0)) or M.root_of(here)
  if not root then
    error("there is no workspace here. Open a file in a git repository, or beside a .dossier.toml", 0)
  end
  for _, client in ipairs(vim.lsp.get_clients({ name = "dossier" })) do
    if client.root_dir and vim.uv.fs_realpath(client.root_dir) == vim.uv.fs_realpath(root) then
      return client
    end
  end
  local config = vim.tbl_extend("force", vim.lsp.config.dossier, { root_dir = root })
  local id = vim.fn.executable(config.cmd[1]) == 1 and vim.lsp.start(config, { attach = false })
  local client = id and vim.lsp.get_client_by_id(id)
  local function is_settled()
    return client.initialized or client:is_stopped()
  end
  if not (client and vim.wait(START_TIMEOUT_MS, is_settled) and client.initialized) then
    error("the server did not start. See :checkhealth dossier", 0)
  end
  return client
end

--- Ends the servers, and starts one for each open file again.
function M.restart()
  local clients = vim.lsp.get_clients({ name = "dossier" })
  for _, client in ipairs(clients) do
    client:stop()
  end
  vim.wait(START_TIMEOUT_MS, function()
    return #vim.lsp.get_clients({ name = "dossier" }) == 0
  end)
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    local root = vim.api.nvim_buf_is_loaded(buffer) and M.root_of(vim.api.nvim_buf_get_name(buffer))
    if root and vim.bo[buffer].buftype == "" then
      vim.lsp.buf_attach_client(buffer, M.client(root).id)
    end
  end
end

--- Runs `work` as a coroutine, in which `ask` can wait without blocking the editor. A failure becomes a message.
---@param work async fun()
---@param on_error? fun(message: string)
function M.run(work, on_error)
  coroutine.wrap(function()
    local ok, problem = pcall(work)
    if not ok then
      (on_error or M.complain)(problem)
    end
  end)()
end

function M.complain(message)
  vim.notify("Dossier: " .. message, vim.log.levels.ERROR)
end

--- Takes JSON's nulls out, which would otherwise be truthy.
local function without_nulls(value)
  for key, inner in pairs(type(value) == "table" and value or {}) do
    if inner == vim.NIL then
      value[key] = nil
    else
      without_nulls(inner)
    end
  end
  return value
end

--- The result of the request `dossier/<name>`.
---@async
---@param client vim.lsp.Client
function M.ask(client, name, parameters)
  local waiting = coroutine.running()
  local is_sent = client:request("dossier/" .. name, parameters or vim.empty_dict(), function(problem, result)
    coroutine.resume(waiting, problem, result)
  end)
  if not is_sent then
    error(M.STOPPED, 0)
  end
  local problem, result = coroutine.yield()
  if problem then
    error(problem.message, 0)
  end
  return without_nulls(result)
end

--- The file and the symbol at the cursor. Each is nil where there is none.
---@async
---@return { root: string?, path: string?, symbol: table?, isNew: boolean? }
function M.around_cursor()
  local cursor = { uri = vim.uri_from_bufnr(0), line = vim.fn.line(".") }
  return M.ask(M.client(), "symbolAround", cursor)
end

return M
