--- Draws the server's rows, which are lists of `{ text, style }`, into a buffer.
local M = {}

local namespace = vim.api.nvim_create_namespace("dossier.canvas")

--- A repository's text must not break a line.
function M.one_line(text)
  return (text:gsub("%c", " "))
end

function M.text(spans)
  return M.one_line(vim.iter(spans):fold("", function(text, span)
    return text .. span[1]
  end))
end

function M.new_buffer(filetype)
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.bo[buffer].bufhidden = "wipe"
  vim.bo[buffer].modeline = false
  vim.bo[buffer].filetype = filetype
  return buffer
end

function M.fill(buffer, lines)
  vim.bo[buffer].modifiable = true
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, lines)
  vim.bo[buffer].modifiable = false
end

---@param rows { spans: string[][] }[]
function M.draw(buffer, rows)
  vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
  M.fill(
    buffer,
    vim.tbl_map(function(row)
      return M.text(row.spans)
    end, rows)
  )
  for number, row in ipairs(rows) do
    local column = 0
    for _, span in ipairs(row.spans) do
      local text, style = unpack(span)
      if style and style ~= "plain" then
        local mark = { end_col = column + #text, hl_group = "Dossier" .. style:gsub("^.", string.upper) }
        vim.api.nvim_buf_set_extmark(buffer, namespace, number - 1, column, mark)
      end
      column = column + #text
    end
  end
end

return M
