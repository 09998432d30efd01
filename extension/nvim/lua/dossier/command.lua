--- `:Dossier`. The server lists its operations and their parameters, so none is spelled out here.
local results = require("dossier.results")
local server = require("dossier.server")

local M = {}

local COMPLETION_TIMEOUT_MS = 15000

---@async
---@return dossier.Subject
local function subject_at_cursor()
  local around = server.around_cursor()
  if around.isNew then
    error("this code is new. Save the file, and it is indexed", 0)
  elseif not around.symbol then
    error("the cursor is not in an indexed symbol", 0)
  end
  return { symbol = around.symbol.id, root = around.root }
end

local OWN = {
  float = function()
    results.card(subject_at_cursor())
  end,
  commits = function()
    require("dossier.history").pick(subject_at_cursor())
  end,
  ["run-tests"] = function(symbols)
    local subject = #symbols == 0 and subject_at_cursor() or {}
    require("dossier.testing").run({ root = subject.root, symbols = subject.symbol and { subject.symbol } or symbols })
  end,
  ["test-change"] = function(words)
    require("dossier.testing").run({ base = words[1] and words[1]:gsub("^base=", "") })
  end,
  restart = server.restart,
  log = function()
    vim.cmd("tabedit + " .. vim.fn.fnameescape(vim.lsp.log.get_filename()))
  end,
  sidebar = function()
    require("dossier.sidebar").toggle()
  end,
  signs = function()
    require("dossier.signs").toggle()
  end,
}

local function find(list, key, value)
  return vim.iter(list):find(function(each)
    return each[key] == value
  end)
end

local function commands(operations)
  local names = vim.tbl_map(function(operation)
    return operation.command
  end, operations)
  return vim.list_extend(names, vim.fn.sort(vim.tbl_keys(OWN)))
end

--- Values stay text, which the server converts and checks.
local function option_value(parameter, text)
  if parameter.type == "object" then
    local has_lists = parameter.additionalProperties.type == "array"
    return vim.iter(text:gmatch("([^,=]+)=([^,]+)")):fold(vim.empty_dict(), function(values, name, value)
      values[name] = has_lists and vim.split(value, "|", { plain = true }) or value
      return values
    end)
  end
  return parameter.type == "array" and vim.split(text, ",") or text
end

--- Splits `name=value` words from the others.
local function read_words(operation, words)
  local arguments, rest = {}, {}
  for _, word in ipairs(words) do
    local name, text = word:match("^(%a+)=(.*)")
    local parameter = name and find(operation.parameters, "name", name)
    if parameter then
      arguments[name] = option_value(parameter, text)
    elseif name and not find(operation.parameters, "name", "query") then
      arguments[name] = text
    else
      table.insert(rest, word)
    end
  end
  return arguments, rest
end

--- Where words are lacking, the cursor gives the first symbol or the path.
---@async
local function fill_positionals(operation, arguments, words)
  local open = vim.tbl_filter(function(parameter)
    return parameter.isPositional and arguments[parameter.name] == nil
  end, operation.parameters)
  local first = open[1]
  if first and first.required and #words < #open then
    local around = server.around_cursor()
    arguments.root = around.root
    table.insert(words, 1, first.name == "path" and around.path or subject_at_cursor().symbol)
  end
  for position, parameter in ipairs(open) do
    local last = position == #open and #words or position
    local text = words[position] and table.concat(words, " ", position, last)
    arguments[parameter.name] = text and (parameter.type == "array" and { unpack(words, position, last) } or text)
  end
  if #open == 0 and #words > 0 then
    error(("%s takes name=value, not %q"):format(operation.command, words[1]), 0)
  end
end

---@param given vim.api.keyset.create_user_command.command_args
function M.run(given)
  local name = given.fargs[1] or "float"
  local selection = given.range > 0 and table.concat(vim.fn.getline(given.line1, given.line2), "\n")
  server.run(function()
    if OWN[name] then
      return OWN[name](vim.list_slice(given.fargs, 2))
    end
    local operations = server.ask(server.client(), "operations").operations
    local operation = find(operations, "command", name)
    if not operation then
      error(("unknown command %q; choose from %s"):format(name, table.concat(commands(operations), ", ")), 0)
    end
    local arguments, words = read_words(operation, vim.list_slice(given.fargs, 2))
    if name == "why" and #words == 0 then
      local lines = { uri = vim.uri_from_bufnr(0), line = given.line1, endLine = given.line2 }
      arguments = vim.tbl_extend("keep", arguments, server.ask(server.client(), "savedPlace", lines))
    else
      table.insert(words, selection or nil)
    end
    -- A list has a line for each hit, and the code is a key away.
    if name == "search" or name == "similar" then
      arguments.detail = arguments.detail or "locations"
    end
    fill_positionals(operation, arguments, words)
    results.present(operation.name, arguments, given.bang)
  end)
end

local function ask_now(name, parameters)
  local reply = server.client():request_sync("dossier/" .. name, parameters or vim.empty_dict(), COMPLETION_TIMEOUT_MS)
  return assert(reply and reply.result)
end

local function option_words(operation)
  local words = {}
  for _, parameter in ipairs(operation.parameters) do
    local choices = parameter.enum or (parameter.type == "boolean" and { "true", "false" }) or { "" }
    for _, choice in ipairs(parameter.isPositional and {} or choices) do
      table.insert(words, parameter.name .. "=" .. choice)
    end
  end
  return words
end

local function candidates(word, name)
  if word:find("^base=") or name == "test-change" then
    return vim.tbl_map(function(branch)
      return (word:match("^base=") or "") .. branch.name
    end, ask_now("branches").branches)
  end
  local operations = ask_now("operations").operations
  local operation = find(operations, "command", name)
  if not operation then
    return name and {} or commands(operations)
  end
  local words, first = option_words(operation), find(operation.parameters, "isPositional", true)
  if first and first.name == "query" then
    local menus = ask_now("menus")
    for _, entry in ipairs(vim.iter(vim.tbl_values(menus.filters)):fold(menus.presets, vim.list_extend)) do
      table.insert(words, entry.word)
    end
  elseif first and (first.name == "path" or first.name == "scope") then
    vim.list_extend(words, vim.fn.getcompletion(word, "file"))
  elseif first and word ~= "" then
    for _, symbol in ipairs(ask_now("symbolsLike", { name = word }).symbols) do
      vim.list_extend(words, { symbol.name, symbol.qualifiedName })
    end
  end
  return words
end

---@param word string The one being completed.
---@param line string Up to the cursor.
function M.complete(word, line)
  local ok, words = pcall(candidates, word, line:match("Dossier!?%s+(%S+)%s"))
  local fitting = vim.tbl_filter(function(candidate)
    return vim.startswith(candidate, word)
  end, ok and words or {})
  return vim.fn.uniq(vim.fn.sort(fitting))
end

return M
