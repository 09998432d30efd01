--- An answer that is read rather than stepped through. It keeps a trail of those that led to it.
local canvas = require("dossier.canvas")
local places = require("dossier.places")

local M = {}

---@class dossier.Page
---@field title string
---@field root string
---@field rows table[]
---@field onward? fun(row: table, trail: dossier.Page[]) Shows the same kind of answer for a row.
---@field cursor? integer[]

local function open(buffer, title, footer)
  local widths = vim.tbl_map(vim.fn.strdisplaywidth, vim.api.nvim_buf_get_lines(buffer, 0, -1, false))
  local width = math.min(math.max(#title + 2, #footer + 2, vim.fn.max(widths)), vim.o.columns - 6)
  local height = math.max(math.min(#widths, vim.o.lines - 8), 1)
  local window = vim.api.nvim_open_win(buffer, true, {
    relative = "editor",
    row = (vim.o.lines - height) / 2 - 2,
    col = (vim.o.columns - width) / 2,
    width = width,
    height = height,
    style = "minimal",
    border = "rounded",
    title = " " .. title .. " ",
    footer = { { " " .. footer .. " ", "DossierFaint" } },
    footer_pos = "right",
  })
  vim.wo[window].wrap, vim.wo[window].cursorline = false, true
end

---@param trail dossier.Page[] The last is shown.
function M.show(trail)
  local page, buffer = trail[#trail], canvas.new_buffer("dossier")
  if vim.b.dossier_float then
    vim.cmd.close()
  end
  canvas.draw(buffer, page.rows)
  vim.b[buffer].dossier_float = true
  local titles = vim.tbl_map(function(each)
    return canvas.one_line(each.title)
  end, trail)
  local keys = "<CR> open" .. (page.onward and " · o go into" or "") .. (#trail > 1 and " · <BS> back" or "")
  open(buffer, table.concat(titles, " › "), keys .. " · q close")
  vim.api.nvim_win_set_cursor(0, page.cursor or { 1, 0 })
  local function on(key, run)
    vim.keymap.set("n", key, function()
      page.cursor = vim.api.nvim_win_get_cursor(0)
      run(page.rows[page.cursor[1]])
    end, { buffer = buffer })
  end
  for _, key in ipairs({ "q", "<Esc>" }) do
    vim.keymap.set("n", key, "<Cmd>close<CR>", { buffer = buffer })
  end
  on("<CR>", function(row)
    if row.url then
      vim.ui.open(row.url)
    elseif row.path then
      vim.cmd.close()
      places.jump(page.root, row)
    end
  end)
  on("o", function(row)
    return page.onward and page.onward(row, trail)
  end)
  on("<BS>", function()
    return #trail > 1 and M.show(vim.list_slice(trail, 1, #trail - 1))
  end)
end

return M
