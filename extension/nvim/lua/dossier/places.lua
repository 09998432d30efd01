--- The one way from a place in the index to a position in a buffer. The server follows it through unsaved text.
local server = require("dossier.server")

local M = {}

---@class dossier.Place
---@field path string
---@field line integer
---@field root? string Where it is another than the answer's.
---@field id? string The symbol that is defined there.
---@field uses? string The id of a symbol that the line uses.

---@async
---@param places dossier.Place[]
---@return lsp.Location[], string encoding
local function locate(root, places)
  local client = server.client(root)
  local asked = vim.tbl_map(function(place)
    local path = vim.fs.joinpath(place.root or root, place.path)
    return { path = path, line = place.line, id = place.id, uses = place.uses }
  end, places)
  local located = #asked > 0 and server.ask(client, "locations", { root = root, places = asked }).locations
  return located or {}, client.offset_encoding
end

--- Entries for the quickfix list, with the texts left to the caller. From then on Neovim moves them with the text.
---@async
---@param places dossier.Place[]
function M.items(root, places)
  local locations, encoding = locate(root, places)
  -- Neovim sorts them, and an answer has an order of its own.
  local by_location = {}
  for _, item in ipairs(vim.lsp.util.locations_to_items(locations, encoding)) do
    by_location[item.user_data] = { filename = item.filename, lnum = item.lnum, col = item.col }
  end
  return vim.tbl_map(function(location)
    return by_location[location]
  end, locations)
end

--- Opens a place in the current window, and leaves the way back in the jump list.
---@param place dossier.Place
function M.jump(root, place)
  server.run(function()
    local locations, encoding = locate(root, { place })
    vim.lsp.util.show_document(locations[1], encoding)
  end)
end

return M
