--- Shows an operation's answer: in the quickfix list, a picker or a float.
local canvas = require("dossier.canvas")
local server = require("dossier.server")

local M = {}

-- These are read, not stepped through.
local IN_A_FLOAT = { status = true, index = true, history = true, symbol = true, overview = true }

local function float(title, root, rows)
  local buffer = canvas.new_buffer("dossier")
  canvas.draw(buffer, rows)
  local widths = vim.tbl_map(vim.fn.strdisplaywidth, vim.api.nvim_buf_get_lines(buffer, 0, -1, false))
  local width = math.min(math.max(30, vim.fn.max(widths)), vim.o.columns - 6)
  local height = math.max(math.min(#rows, vim.o.lines - 8), 1)
  local window = vim.api.nvim_open_win(buffer, true, {
    relative = "editor",
    row = (vim.o.lines - height) / 2 - 2,
    col = (vim.o.columns - width) / 2,
    width = width,
    height = height,
    style = "minimal",
    border = "rounded",
    title = " " .. title .. " ",
  })
  vim.wo[window].wrap = false
  vim.keymap.set("n", "q", "<Cmd>close<CR>", { buffer = buffer })
  vim.keymap.set("n", "<Esc>", "<Cmd>close<CR>", { buffer = buffer })
  vim.keymap.set("n", "<CR>", function()
    local row = rows[vim.fn.line(".")]
    if row.path then
      vim.cmd.close()
      canvas.jump(root, row)
    end
  end, { buffer = buffer })
end

--- The list has a column of its own for the place.
local function without_place(row)
  return vim.tbl_filter(function(span)
    return not (span[2] == "place" and vim.endswith(span[1], ("%s:%s"):format(row.path, row.line)))
  end, row.spans)
end

local function quickfix_items(root, rows)
  local items = {}
  for _, row in ipairs(rows) do
    local text = canvas.text(without_place(row))
    if row.path then
      local filename = vim.fs.joinpath(row.root or root, row.path)
      table.insert(items, { filename = filename, lnum = row.line, text = vim.trim((text:gsub("  +", "  "))) })
    elseif text ~= "" then
      table.insert(items, { text = text })
    end
  end
  return items
end

local function quickfix(title, root, rows)
  vim.fn.setqflist({}, " ", { title = title, items = quickfix_items(root, rows) })
  vim.cmd("botright copen")
end

--- Where an entry of the list stands among `items`. One that they lack is put in.
local function follow(list, position, items)
  local entry = list.items[position]
  for found, item in ipairs(entry.valid == 1 and items or {}) do
    if item.lnum == entry.lnum and (item.bufnr or vim.fn.bufnr(item.filename)) == entry.bufnr then
      return found
    end
  end
  if entry.valid == 0 then
    return math.min(position, #items)
  end
  table.insert(items, entry)
  return #items
end

--- The current entry, and the one under the cursor, stay so.
local function refine_quickfix(id, items)
  local list = vim.fn.getqflist({ id = id, items = true, idx = 0, winid = true })
  if #list.items == 0 or #items == 0 then
    return
  end
  local is_shown = list.winid ~= 0 and vim.fn.getqflist({ id = 0 }).id == id
  local cursor = is_shown and follow(list, vim.fn.line(".", list.winid), items)
  local current = follow(list, list.idx, items)
  vim.fn.setqflist({}, "r", { id = id, items = items, idx = current })
  if cursor then
    vim.api.nvim_win_set_cursor(list.winid, { cursor, 0 })
  end
end

---@async
local function ask_rows(operation, arguments)
  arguments = next(arguments) and arguments or vim.empty_dict()
  return server.ask(server.client(arguments.root), "rows", { operation = operation, arguments = arguments })
end

local function select(title, root, places)
  local function format_item(row)
    return vim.trim(canvas.text(row.spans))
  end
  vim.ui.select(places, { prompt = title, format_item = format_item }, function(row)
    return row and canvas.jump(root, row)
  end)
end

---@async
---@param wants_picker? boolean
function M.present(operation, arguments, wants_picker)
  -- A picker's list cannot be changed once it is shown, so it waits for the reranked one.
  local is_refined = operation == "search" and arguments.refine == nil and not wants_picker
  local answer = ask_rows(operation, is_refined and vim.tbl_extend("force", arguments, { refine = false }) or arguments)
  local title = "Dossier " .. operation:gsub("_", "-")
  local places = vim.tbl_filter(function(row)
    return row.path ~= nil
  end, answer.rows)
  if wants_picker and #places > 0 then
    select(title, answer.root, places)
  elseif IN_A_FLOAT[operation] or #places == 0 then
    float(title, answer.root, answer.rows)
  else
    quickfix(title, answer.root, answer.rows)
    if is_refined then
      local id = vim.fn.getqflist({ id = 0 }).id
      refine_quickfix(id, quickfix_items(answer.root, ask_rows(operation, arguments).rows))
    end
  end
end

function M.show(operation, arguments)
  server.run(function()
    M.present(operation, arguments)
  end)
end

---@param subject dossier.Subject
function M.tests(subject)
  server.run(function()
    local impact = server.ask(server.client(subject.root), "impact", vim.tbl_extend("keep", subject, { limit = 1000 }))
    local rows = vim.tbl_map(function(test)
      return { path = test.path, line = test.line, spans = { { test.qualifiedName } } }
    end, impact.tests)
    if #rows == 0 then
      return vim.notify("No test reaches it through resolved calls.")
    end
    quickfix("Dossier tests", impact.root, rows)
  end)
end

--- What the hover would show, wherever in the symbol the cursor is.
---@param subject dossier.Subject
function M.card(subject)
  server.run(function()
    local lines = vim.split(server.ask(server.client(subject.root), "card", subject).markdown, "\n")
    vim.lsp.util.open_floating_preview(lines, "markdown", { border = "rounded", focus_id = "dossier" })
  end)
end

return M
