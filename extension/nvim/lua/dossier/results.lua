--- Shows an operation's answer: in the quickfix list, a picker or a float.
local canvas = require("dossier.canvas")
local float = require("dossier.float")
local places = require("dossier.places")
local server = require("dossier.server")

local M = {}

-- These are read, not stepped through.
local IN_A_FLOAT = { "status", "index", "history", "symbol", "overview", "flow", "architecture", "why" }
-- The arguments for the same operation on one of its rows.
local ONWARD = {
  architecture = function(row)
    return row.scope and { scope = row.scope }
  end,
  flow = function(row)
    return row.path and { symbol = ("%s:%d"):format(row.path, row.line) }
  end,
}

--- The list has a column of its own for the place.
local function without_place(row)
  return vim.tbl_filter(function(span)
    return not (span[2] == "place" and vim.endswith(span[1], ("%s:%s"):format(row.path, row.line)))
  end, row.spans)
end

local function with_places(rows)
  return vim.tbl_filter(function(row)
    return row.path ~= nil
  end, rows)
end

---@async
local function quickfix_items(root, rows)
  local items, located = {}, vim.iter(places.items(root, with_places(rows)))
  for _, row in ipairs(rows) do
    local text = canvas.text(without_place(row))
    if row.path then
      table.insert(items, vim.tbl_extend("error", located:next(), { text = vim.trim((text:gsub("  +", "  "))) }))
    elseif text ~= "" then
      table.insert(items, { text = text })
    end
  end
  return items
end

---@async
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

local function select(title, root, rows)
  local function format_item(row)
    return vim.trim(canvas.text(row.spans))
  end
  vim.ui.select(rows, { prompt = title, format_item = format_item }, function(row)
    return row and places.jump(root, row)
  end)
end

local function read(operation, title, answer, trail)
  local function onward(row, so_far)
    local arguments = ONWARD[operation](row)
    if arguments then
      server.run(function()
        local name = row.name or arguments.scope or arguments.symbol
        read(operation, name, ask_rows(operation, vim.tbl_extend("keep", arguments, { root = answer.root })), so_far)
      end)
    end
  end
  local page = { title = title, root = answer.root, rows = answer.rows, onward = ONWARD[operation] and onward }
  float.show(vim.list_extend(vim.list_slice(trail), { page }))
end

---@async
---@param wants_picker? boolean
function M.present(operation, arguments, wants_picker)
  -- A picker's list cannot be changed once it is shown, so it waits for the reranked one.
  local is_refined = operation == "search" and arguments.refine == nil and not wants_picker
  local answer = ask_rows(operation, is_refined and vim.tbl_extend("force", arguments, { refine = false }) or arguments)
  local title = "Dossier " .. operation:gsub("_", "-")
  local placed = with_places(answer.rows)
  if wants_picker and #placed > 0 then
    select(title, answer.root, placed)
  elseif vim.list_contains(IN_A_FLOAT, operation) or #placed == 0 then
    read(operation, title, answer, {})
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

--- What a lens counts: the request that lists them, and the rows for each symbol in its answer.
local COUNTED = {
  callers = function(found, caller)
    return vim.tbl_map(function(site)
      return { path = site.path, line = site.line, uses = found.symbol.id, text = site.text }
    end, caller.sites)
  end,
  clients = function(_, client)
    return client.requests
  end,
  tests = function(_, test)
    return { test }
  end,
}

---@param what "callers" | "clients" | "tests"
---@param subject dossier.Subject
function M.list(what, subject)
  server.run(function()
    local asked = { symbol = subject.symbol, limit = what ~= "clients" and 1000 or nil }
    local found, rows = server.ask(server.client(subject.root), what == "tests" and "impact" or what, asked), {}
    for _, symbol in ipairs(found[what]) do
      local own = COUNTED[what](found, symbol)
      for _, place in ipairs(#own > 0 and own or { symbol }) do
        local spans = { { symbol.qualifiedName }, { "  " .. (place.text or "") } }
        table.insert(rows, vim.tbl_extend("force", place, { spans = spans }))
      end
    end
    if #rows == 0 then
      return vim.notify(table.concat({ ("No %s are known."):format(what), unpack(found.notes) }, " "))
    end
    quickfix("Dossier " .. what, found.root, rows)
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
