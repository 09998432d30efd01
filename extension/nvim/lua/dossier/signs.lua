--- Marks risky functions in the sign column. Between redrawings the marks move with the text by themselves.
local server = require("dossier.server")

local M = {}

local namespace = vim.api.nvim_create_namespace("dossier.signs")
local HIGHLIGHTS = { high = "DossierDanger", medium = "DossierWarning" }
local is_on = true

local function place(buffer, marks)
  vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
  for _, mark in ipairs(marks) do
    local sign = { sign_text = mark.sign, sign_hl_group = HIGHLIGHTS[mark.level], priority = 8, invalidate = true }
    vim.api.nvim_buf_set_extmark(buffer, namespace, mark.range.line - 1, 0, sign)
  end
end

function M.draw(buffer)
  local client = server.attached(buffer)
  if not (client and is_on) then
    return place(buffer, {})
  end
  local tick = vim.b[buffer].changedtick
  -- Nobody asked for signs, so a failure only leaves the old ones.
  server.run(function()
    local marks = server.ask(client, "riskMarks", { uri = vim.uri_from_bufnr(buffer) }).marks
    if is_on and vim.api.nvim_buf_is_loaded(buffer) and vim.b[buffer].changedtick == tick then
      place(buffer, marks)
    end
  end, function() end)
end

function M.toggle()
  is_on = not is_on
  vim.iter(vim.api.nvim_list_bufs()):filter(vim.api.nvim_buf_is_loaded):each(M.draw)
end

function M.setup(starts_on)
  is_on = starts_on
  vim.api.nvim_create_autocmd({ "TextChanged", "InsertLeave" }, {
    group = vim.api.nvim_create_augroup("dossier.signs", {}),
    callback = function(event)
      M.draw(event.buf)
    end,
  })
end

return M
