import { DATA_PREFIX } from './comments.js';

/** The fixed part of the plugin, for Lua 5.2 to 5.4. A comment may be a stranger's, so every cell is checked. */
export const RUNTIME = String.raw`
-- A second copy could not register the same names.
if package.loaded.playshark then return end
package.loaded.playshark = true

local PREFIX = "${DATA_PREFIX}"
local DEEPEST = 100
local ps = Proto("ps", "playshark")
local comment_field = Field.new("frame.comment")

local fields, types, registered = {}, {}, {}
for _, declared in ipairs(DECLARED) do
  local name, kind, meaning, names = declared[1], declared[2], declared[3], declared[4]
  local display = (kind == "int64" or kind == "uint64") and base.DEC or base.NONE
  local ok, field = pcall(ProtoField.new, name, "ps." .. name,
    ftypes[kind == "bool" and "BOOLEAN" or kind == "ipv4" and "IPv4" or kind:upper()],
    names, display, nil, meaning ~= "" and meaning or nil)
  if ok then
    fields[name], types[name] = field, kind
    registered[#registered + 1] = field
  end
end
ps.fields = registered

local experts, all_experts = { expert = {}, finding = {} }, {}
for kind, title in pairs({ expert = "on a message", finding = "of the diagnosis" }) do
  for severity, level in pairs({ note = "NOTE", warning = "WARN", error = "ERROR" }) do
    local info = ProtoExpert.new("ps." .. kind .. "." .. severity, "playshark " .. severity .. " " .. title,
      kind == "expert" and expert.group.PROTOCOL or expert.group.SEQUENCE, expert.severity[level])
    experts[kind][severity] = info
    all_experts[#all_experts + 1] = info
  end
end
ps.experts = all_experts

local function unhex(digits) return string.char(tonumber(digits, 16)) end

local function printable(text)
  return (text:gsub("[\0-\31\127]", function(character) return ("\\x%02x"):format(character:byte()) end))
end

local function whole(class)
  return function(text)
    local value = class.new(text)
    if tostring(value) == text then return value end
  end
end

local NOT_FINITE = { NaN = 0 / 0, Infinity = math.huge, ["-Infinity"] = -math.huge }
local BOOLEANS = { ["true"] = true, ["false"] = false }

-- Each gives nil for text that is not of its type.
local PARSERS = {
  int64 = whole(Int64),
  uint64 = whole(UInt64),
  string = function(text) return text end,
  bool = function(text) return BOOLEANS[text] end,
  -- Wireshark runs Lua in the user's locale, which may have a decimal comma.
  double = function(text) return NOT_FINITE[text] or tonumber(text) or tonumber((text:gsub("%.", ","))) end,
  ether = function(text)
    if text:find("^%x%x:%x%x:%x%x:%x%x:%x%x:%x%x$") then return Address.ether(text) end
  end,
  -- Wireshark would look up anything else as a host's name.
  ipv4 = function(text)
    local octets = { text:match("^(%d%d?%d?)%.(%d%d?%d?)%.(%d%d?%d?)%.(%d%d?%d?)$") }
    for _, octet in ipairs(octets) do
      if tonumber(octet) > 255 or octet:find("^0.") then return nil end
    end
    if #octets == 4 then return Address.ip(text) end
  end,
}

local function add(parent, field, range, ...)
  if range then return parent:add(field, range, ...) end
  return parent:add(field, ...)
end

local function add_value(parent, name, range, text)
  if text == "<redacted>" then
    local masked = add(parent, fields.masked, range, name)
    if types[name] ~= "string" then return masked end
    masked:set_hidden()
  end
  if types[name] == "ipv4" and text:find(":", 1, true) then name = name .. ".v6" end
  if types[name] == "bytes" then
    -- Wireshark takes such a value from a tab, and these bytes are in none.
    if #text % 2 == 1 or text:find("%X") then return nil end
    if text == "" then return parent:add(fields[name]) end
    return parent:add(fields[name], ByteArray.new(text):tvb(name)())
  end
  local value = PARSERS[types[name]](text)
  if value ~= nil then return add(parent, fields[name], range, value) end
end

local function add_bytes(parent, name, range)
  if types[name] == "bytes" and range then return parent:add(fields[name], range) end
  return add_value(parent, name, range, range:bytes():tohex(true))
end

local function add_group(parent, name, range)
  if types[name] == "none" then return add(parent, fields[name], range) end
end

local function range_of(packet, place)
  local tab, start, length = place:match("^(%d+),(%d+),(%d+)$")
  local tvb = tab and packet.tabs[tonumber(tab)]
  if not tvb then return nil end
  start, length = tonumber(start), tonumber(length)
  if start < tvb:len() then return tvb(start, math.min(length, tvb:len() - start)) end
end

local function parent_at(packet, depth)
  local level = math.min(tonumber(depth:match("^%d%d?%d?$")), #packet.parents - 1, DEEPEST) + 1
  for deeper = #packet.parents, level + 1, -1 do packet.parents[deeper] = nil end
  return packet.parents[level]
end

-- A field that this plugin lacks, or knows as another type, is still drawn, as its label.
local function node(add_item)
  return function(packet, depth, name, place, label, value)
    local parent, range = parent_at(packet, depth), range_of(packet, place)
    local ok, item = pcall(add_item, parent, name, range, value)
    if not (ok and item) then item = range and parent:add(range, "") or parent:add("") end
    item:set_text(printable(label))
    packet.parents[#packet.parents + 1] = item
  end
end

local function add_text(parent, name, title, text)
  local item = parent:add(fields[name], printable(text))
  item:set_text(title .. ": " .. printable(text))
  return item
end

local function add_remark(item, kind, severity, id, message)
  item:add_proto_expert_info(experts[kind][severity] or experts[kind].note, printable(message))
  add_text(item, kind .. ".id", "id", id)
  add_text(item, kind .. ".severity", "severity", severity)
  add_text(item, kind .. ".message", "message", message)
end

local function add_root(packet, title)
  local root = packet.tree:add(ps)
  root:set_text(printable(title))
  return root
end

local ROWS = {
  n = node(add_group),
  v = node(add_value),
  b = node(add_bytes),
  m = function(packet, protocol, info)
    local root = add_root(packet, "playshark: " .. info)
    root:add(fields.protocol, printable(protocol)):set_hidden()
    root:add(fields.info, printable(info)):set_hidden()
    packet.parents, packet.tabs = { root }, {}
    packet.protocol = printable(protocol)
    packet.infos[#packet.infos + 1] = printable(info)
  end,
  s = function(packet, name, hex)
    local number = #packet.infos > 1 and " " .. #packet.infos or ""
    packet.tabs[#packet.tabs + 1] = hex ~= "" and ByteArray.new(hex):tvb(printable(name) .. number)
  end,
  e = function(packet, depth, severity, id, message)
    local item = parent_at(packet, depth):add("")
    item:set_text(printable(severity .. " " .. id .. ": " .. message))
    add_remark(item, "expert", severity, id, message)
  end,
  f = function(packet, severity, id, message, advice)
    local root = add_root(packet, "playshark finding: " .. message)
    add_remark(root, "finding", severity, id, message)
    add_text(root, "finding.advice", "advice", advice)
  end,
  o = function(packet, text)
    add_root(packet, "playshark: " .. text):add_proto_expert_info(experts.expert.note, printable(text))
  end,
}

-- The packet's rows, and whether it has some of another version.
local function stored_rows()
  local parts, has_other_version = {}, false
  for _, comment in ipairs({ comment_field() }) do
    local text = tostring(comment.value)
    if text:sub(1, #PREFIX) == PREFIX then
      parts[#parts + 1] = text:sub(#PREFIX + 1)
    elseif text:find("^playshark/%d+ ") then
      has_other_version = true
    end
  end
  return table.concat(parts), has_other_version
end

local function draw(packet, row)
  local cells = {}
  for cell in (row .. "\t"):gmatch("([^\t]*)\t") do cells[#cells + 1] = cell:gsub("%%(%x%x)", unhex) end
  local draw_row = ROWS[cells[1]]
  if draw_row then draw_row(packet, cells[2], cells[3], cells[4], cells[5], cells[6]) end
end

function ps.dissector(_, pinfo, tree)
  local rows, has_other_version = stored_rows()
  local packet, is_damaged = { tree = tree, parents = {}, tabs = {}, infos = {} }, false
  for row in rows:gmatch("[^;]+") do
    if not pcall(draw, packet, row) then is_damaged = true end
  end
  if is_damaged then ROWS.o(packet, "These comments are damaged; run playshark annotate again") end
  if has_other_version then ROWS.o(packet, "These comments need a newer plugin; run playshark plugin --install") end
  if not packet.protocol then return end
  pinfo.cols.protocol:clear_fence()
  pinfo.cols.protocol:set(packet.protocol)
  pinfo.cols.info:clear_fence()
  pinfo.cols.info:set(table.concat(packet.infos, " | "))
end
register_postdissector(ps)

-- Otherwise Wireshark guesses, and calls a login malformed SMPP. It is right about HTTP.
ps:register_heuristic("tcp", function(tvb)
  return stored_rows():find("^m\t") ~= nil and not tvb:raw(0, math.min(tvb:len(), 8)):find("^%u%u%u+[ /]")
end)
`;
