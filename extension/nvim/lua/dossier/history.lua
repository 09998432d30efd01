--- A symbol's commits, and what each did to it.
local canvas = require("dossier.canvas")
local server = require("dossier.server")

local M = {}

local function show_side(title, side, path)
  local buffer = canvas.new_buffer(vim.filetype.match({ filename = path }) or "")
  canvas.fill(buffer, vim.split(side and side.text or "", "\n", { trimempty = true }))
  vim.api.nvim_win_set_buf(0, buffer)
  -- A path could hold items of the status line's own language.
  vim.wo[0][0].winbar = canvas.one_line(title):gsub("%%", "%%%%") .. "%<"
  vim.keymap.set("n", "q", "<Cmd>tabclose<CR>", { buffer = buffer })
end

--- Opens the symbol before and after a commit, side by side in a tab page of their own.
---@param subject dossier.Subject
function M.diff(subject, sha)
  server.run(function()
    local revision = server.ask(server.client(subject.root), "commitDiff", vim.tbl_extend("keep", subject, { sha = sha }))
    vim.cmd("tab sbuffer " .. canvas.new_buffer(""))
    local before, after = revision.before, revision.after
    show_side(revision.title, after, after.path)
    -- Two equal panes would say less than the title does.
    if not before or before.text ~= after.text then
      vim.cmd("diffthis | leftabove vsplit")
      show_side(before and "Before, in " .. before.path or "Before", before, after.path)
      vim.cmd("diffthis | wincmd p")
    end
  end)
end

---@param subject dossier.Subject
---@param only_fixes? boolean
function M.pick(subject, only_fixes)
  server.run(function()
    local asked = vim.tbl_extend("keep", subject, { limit = 1000 })
    local history = server.ask(server.client(subject.root), "datedHistory", asked)
    local commits = vim.tbl_filter(function(commit)
      return not only_fixes or (commit.isFix and commit.counted)
    end, history.commits)
    if #commits == 0 then
      return vim.notify(table.concat({ only_fixes and "No fixes." or "No commits.", unpack(history.notes) }, " "))
    end
    local function format_item(commit)
      return canvas.one_line(("%s  %s  (%s)"):format(commit.date:sub(1, 10), commit.subject, commit.author))
    end
    vim.ui.select(commits, { prompt = "Show what a commit changed here", format_item = format_item }, function(commit)
      return commit and M.diff({ symbol = subject.symbol, root = history.root }, commit.sha)
    end)
  end)
end

return M
