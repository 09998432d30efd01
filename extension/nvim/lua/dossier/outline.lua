--- What the sidebar lists for a symbol, as a tree.
local server = require("dossier.server")

local M = {}

local LIMIT = 100
local RISK_STYLES = { high = "danger", medium = "warning", low = "good" }

---@class dossier.Node
---@field spans string[][]
---@field place? dossier.Place
---@field sha? string
---@field children? dossier.Node[]
---@field load? async fun(): dossier.Node[] Gives the children when they are first wanted.
---@field is_open? boolean
---@field key? string Its place in the tree, which the sidebar fills in.

local function ask(subject, name, limit)
  return server.ask(server.client(subject.root), name, { symbol = subject.symbol, limit = limit })
end

local function note(text)
  return { spans = { { text, "faint" } } }
end

local function symbol_node(symbol)
  local where = ("  %s:%d"):format(vim.fs.basename(symbol.path), symbol.line)
  return { spans = { { symbol.qualifiedName, "name" }, { where, "faint" } }, place = symbol }
end

local function section(title, total, children, is_open)
  if total > #children then
    table.insert(children, note(("and %d more"):format(total - #children)))
  end
  return { spans = { { title, "heading" }, { "  " .. total, "faint" } }, children = children, is_open = is_open }
end

--- The certain ones, and the possible ones where there are any.
---@async
local function call_sections(subject, direction)
  local found = ask(subject, direction, LIMIT)
  local function node(neighbour)
    local listed = symbol_node(neighbour)
    local site = direction == "callers" and neighbour.sites[1]
    listed.place = site and { path = site.path, line = site.line, uses = found.symbol.id } or neighbour
    function listed.load()
      local certain, possible = unpack(call_sections({ symbol = neighbour.id, root = subject.root }, direction))
      local further = vim.list_extend(certain.children, { possible })
      return #further > 0 and further or { note("no resolved " .. direction) }
    end
    return listed
  end
  local title = direction:gsub("^.", string.upper)
  local sections = { section(title, found.total, vim.tbl_map(node, found[direction]), true) }
  if found.possibleTotal > 0 then
    table.insert(sections, section("Possible " .. direction, found.possibleTotal, vim.tbl_map(node, found.possible)))
  end
  return sections
end

local function history_sections(history)
  local owners = vim.tbl_map(function(owner)
    return { spans = { { owner.name }, { ("  %.0f%%"):format(100 * owner.share), "faint" } } }
  end, history.owners)
  local commits = vim.tbl_map(function(commit)
    local style = not commit.counted and "faint" or commit.isFix and "warning" or "plain"
    return { spans = { { commit.date:sub(1, 10) .. " ", "faint" }, { commit.subject, style } }, sha = commit.sha }
  end, history.commits)
  local listed, uncounted = section("Commits", history.total, commits, true), history.total - history.commitCount
  if uncounted > 0 then
    listed.spans[2][1] = ("  %d · %d more not counted"):format(history.commitCount, uncounted)
  end
  return { section("Owners", #owners, owners), listed }
end

---@async
---@param subject dossier.Subject
---@return dossier.Node[]
function M.of(subject)
  local dossier = ask(subject, "symbol")
  local nodes = { dossier.symbol and symbol_node(dossier.symbol) or { spans = { { dossier.path, "place" } } } }
  local risk = dossier.risk
  if risk and RISK_STYLES[risk.level] then
    local spans = { { risk.level .. " risk", RISK_STYLES[risk.level] } }
    table.insert(nodes, { spans = spans, children = vim.tbl_map(note, risk.reasons), is_open = risk.level ~= "low" })
  end
  if dossier.symbol and dossier.symbol.kind ~= "section" then
    vim.list_extend(nodes, call_sections(subject, "callers"))
    vim.list_extend(nodes, call_sections(subject, "callees"))
    local impact = ask(subject, "impact", LIMIT)
    table.insert(nodes, section("Tests", impact.testsTotal, vim.tbl_map(symbol_node, impact.tests)))
  end
  local history = ask(subject, "datedHistory", LIMIT)
  vim.list_extend(nodes, history.isKnown and history_sections(history) or {})
  if #dossier.pending > 0 then
    table.insert(nodes, note("Still being indexed: " .. table.concat(dossier.pending, ", ")))
  end
  return vim.list_extend(nodes, vim.tbl_map(note, dossier.notes))
end

return M
