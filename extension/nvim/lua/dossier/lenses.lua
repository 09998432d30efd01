--- Dossier's lenses alone. Neovim's own switches would turn on those of every server in the buffer.
local M = {}

local function providers()
  return vim.tbl_get(vim.lsp._capability or {}, "all", "codelens")
end

--- Neovim 0.11 asks for lenses only when it is told to. 0.12 stops heeding the server once the buffer has been edited,
--- and draws a row again only when its text has changed.
---@param client vim.lsp.Client
function M.refresh(client, buffer)
  if not vim.lsp.codelens.enable then
    local parameters = { textDocument = vim.lsp.util.make_text_document_params(buffer) }
    client:request("textDocument/codeLens", parameters, vim.lsp.codelens.on_codelens, buffer)
  end
  local provider = providers() and providers().active[buffer]
  if provider and provider.client_state[client.id] then
    provider:request(client.id, function()
      provider.row_version = {}
    end)
  end
end

--- In 0.12 a client's switch holds only where the buffer's is on too, so the client is attached by hand.
local function attach(client, buffer, group)
  if not providers() then
    return vim.lsp.codelens.enable(true, { client_id = client.id })
  end
  local provider = providers().active[buffer] or providers():new(buffer)
  provider:on_attach(client.id)
  M.refresh(client, buffer)
  vim.api.nvim_create_autocmd("LspDetach", {
    group = group,
    buffer = buffer,
    callback = function(event)
      if event.data.client_id == client.id then
        provider:on_detach(client.id)
      end
    end,
  })
end

---@param client vim.lsp.Client
function M.show(client, buffer)
  local group = vim.api.nvim_create_augroup("dossier.lenses." .. buffer, {})
  if vim.lsp.codelens.enable then
    return attach(client, buffer, group)
  end
  local function refresh()
    M.refresh(client, buffer)
  end
  vim.api.nvim_create_autocmd({ "TextChanged", "InsertLeave" }, { group = group, buffer = buffer, callback = refresh })
  refresh()
end

return M
