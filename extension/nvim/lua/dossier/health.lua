--- `:checkhealth dossier`.
local M = {}

local TIMEOUT_MS = 60000

local function check_command(config)
  local command = vim.list_extend(vim.list_slice(config.cmd, 1, #config.cmd - 1), { "--version" })
  local advice = "Run `uv tool install .` in a clone of Dossier, or pass `cmd` to setup()."
  if vim.fn.executable(command[1]) == 0 then
    return vim.health.error(("`%s` was not found"):format(command[1]), advice)
  end
  local done = vim.system(command, { text = true }):wait(TIMEOUT_MS)
  if done.code ~= 0 then
    return vim.health.error(("`%s` failed: %s"):format(table.concat(command, " "), done.stderr or ""), advice)
  end
  vim.health.ok(("%s (%s)"):format(vim.trim(done.stdout), vim.fn.exepath(command[1])))
end

local function check_index(client)
  vim.health.start("Index of " .. client.root_dir)
  local reply = client:request_sync("dossier/status", vim.empty_dict(), TIMEOUT_MS)
  local status = reply and reply.result
  if not status then
    local problem = reply and reply.err and reply.err.message or "The server does not answer"
    return vim.health.error(problem, "Its log is " .. vim.lsp.log.get_filename())
  end
  vim.health.info(("%d files, %d symbols, %d files skipped"):format(status.files, status.symbols, #status.skipped))
  for name, stage in vim.spairs(status.stages) do
    local report = ({ done = vim.health.ok, failed = vim.health.warn })[stage.state] or vim.health.info
    report(("%s: %s%s"):format(name, stage.state, type(stage.note) == "string" and ". " .. stage.note or ""))
  end
  if status.pendingVectors > 0 then
    vim.health.info(("%d vectors are estimates until the machine is idle"):format(status.pendingVectors))
  end
  for _, note in ipairs(status.notes) do
    vim.health.warn(note)
  end
end

function M.check()
  vim.health.start("Dossier")
  if vim.fn.has("nvim-0.11") == 0 then
    return vim.health.error("Dossier needs Neovim 0.11 or later")
  end
  if vim.fn.exists(":Dossier") ~= 2 then
    return vim.health.error("The plugin is not set up", 'Add require("dossier").setup() to your configuration.')
  end
  check_command(vim.lsp.config.dossier)
  if vim.fn.executable("git") == 0 then
    vim.health.warn("git was not found, so there will be no history")
  end
  local clients = vim.lsp.get_clients({ name = "dossier" })
  if #clients == 0 then
    vim.health.info("No server is running. One starts when you open a file in a git repository.")
  end
  vim.iter(clients):each(check_index)
end

return M
