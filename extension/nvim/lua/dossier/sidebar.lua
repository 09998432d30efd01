--- A window that follows the cursor with the dossier of the symbol around it.
local canvas = require("dossier.canvas")
local outline = require("dossier.outline")
local places = require("dossier.places")
local server = require("dossier.server")

local M = {}

local WIDTH = 52
local CURSOR_PAUSE_MS = 150

local timer = assert(vim.uv.new_timer())
local buffer ---@type integer?
local subject ---@type dossier.Subject?
--- The definitions around the subject, by which the server knows it again under a new name.
local neighbours = {} ---@type string[]
local is_pinned = false
local updating = {} ---@type table<string, boolean>
local nodes = {} ---@type dossier.Node[]
local node_by_line = {} ---@type dossier.Node[]
--- What the user has opened or closed, by a node's key. It outlives the nodes, which every reload replaces.
local toggled = {} ---@type table<string, boolean>

local function window()
  return buffer and vim.api.nvim_buf_is_valid(buffer) and vim.fn.win_findbuf(buffer)[1]
end

local function show_state()
  if window() then
    local is_updating = subject and updating[subject.root]
    vim.wo[window()][0].winbar = " Dossier" .. (is_pinned and " · pinned" or "") .. (is_updating and " · updating…" or "")
  end
end

local function draw()
  local rows = {}
  node_by_line = {}
  local function add(level, indent)
    for _, node in ipairs(level) do
      local is_parent = node.load or #(node.children or {}) > 0
      local marker = indent .. (not is_parent and "  " or node.is_open and "▾ " or "▸ ")
      table.insert(rows, { spans = { { marker, "faint" }, unpack(node.spans) } })
      table.insert(node_by_line, node)
      add(node.is_open and node.children or {}, indent .. "  ")
    end
  end
  add(nodes, "")
  if window() then
    canvas.draw(buffer, rows)
  end
end

local function say(text)
  nodes = { { spans = { { text:match("[^\n]*"), "faint" } } } }
  draw()
end

local function expand(level, parent_key)
  for _, node in ipairs(level) do
    node.key = ("%s\n%s %s"):format(parent_key, node.spans[1][1], node.place and node.place.path or "")
    if toggled[node.key] ~= nil then
      node.is_open = toggled[node.key]
    end
    if node.is_open then
      node.children = node.children or (node.load and node.load())
      expand(node.children or {}, node.key)
    end
  end
end

--- Asks again about the symbol that is shown.
function M.reload()
  local wanted = subject
  if not (wanted and window()) then
    return
  end
  server.run(function()
    local now = server.ask(server.client(wanted.root), "follow", { symbol = wanted.symbol, neighbours = neighbours })
    if subject ~= wanted then
      return
    elseif not now.symbol then
      show_state()
      return say(wanted.symbol:gsub("^.-::", "") .. " is gone.")
    end
    wanted.symbol, neighbours = now.symbol, now.neighbours
    local found = outline.of(wanted)
    if subject == wanted then
      nodes = found
      expand(nodes, "")
      draw()
      show_state()
    end
  end, say)
end

local function look_at_cursor()
  if is_pinned or not (window() and server.attached(0)) then
    return
  end
  server.run(function()
    local around = server.around_cursor()
    local wanted = around.path and { symbol = around.symbol and around.symbol.id or around.path, root = around.root }
    if around.isNew then
      subject = nil
      say("New code. Save the file, and it is indexed.")
    elseif wanted and not vim.deep_equal(wanted, subject) then
      subject, neighbours, toggled = wanted, {}, {}
      M.reload()
    end
  end, say)
end

function M.follow()
  timer:start(CURSOR_PAUSE_MS, 0, vim.schedule_wrap(look_at_cursor))
end

--- It reads as updating until it has been drawn again.
function M.set_updating(root, is_updating)
  updating[root] = is_updating
  if is_updating then
    show_state()
  else
    M.reload()
    M.follow()
  end
end

local function toggle_pin()
  is_pinned = not is_pinned
  show_state()
end

local function toggle_node()
  local node = node_by_line[vim.fn.line(".")]
  toggled[node.key or ""] = not node.is_open
  server.run(function()
    expand(nodes, "")
    draw()
  end)
end

local function open_node()
  local node = node_by_line[vim.fn.line(".")]
  if node.sha then
    require("dossier.history").diff(subject, node.sha)
  elseif node.place then
    vim.cmd.wincmd("p")
    -- The sidebar may be the only window.
    if vim.api.nvim_get_current_buf() == buffer then
      vim.cmd("leftabove vnew")
    end
    places.jump(subject.root, node.place)
  else
    toggle_node()
  end
end

function M.toggle()
  if window() then
    return vim.api.nvim_buf_delete(buffer, {})
  end
  buffer, subject, is_pinned = canvas.new_buffer("dossier"), nil, false
  local opened = vim.api.nvim_open_win(buffer, false, { split = "right", win = -1, width = WIDTH, style = "minimal" })
  local options = { wrap = false, winfixwidth = true, winfixbuf = true, cursorline = true, statusline = " " }
  for name, value in pairs(options) do
    vim.wo[opened][0][name] = value
  end
  vim.keymap.set("n", "<CR>", open_node, { buffer = buffer, desc = "Open the code or the commit" })
  vim.keymap.set("n", "<Tab>", toggle_node, { buffer = buffer, desc = "Expand or collapse" })
  vim.keymap.set("n", "p", toggle_pin, { buffer = buffer, desc = "Stop following the cursor, or go on" })
  vim.keymap.set("n", "q", M.toggle, { buffer = buffer, desc = "Close the sidebar" })
  local group = vim.api.nvim_create_augroup("dossier.sidebar", {})
  vim.api.nvim_create_autocmd({ "CursorMoved", "BufEnter" }, { group = group, callback = M.follow })
  show_state()
  say("Put the cursor in a function.")
  look_at_cursor()
end

return M
