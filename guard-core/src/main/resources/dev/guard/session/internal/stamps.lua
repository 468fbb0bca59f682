-- Puts the changes to a record in order, so that replay.lua never lets an old change overrule a later one.
--
-- A stamp is Redis's time in ms times 1000, or the record's last stamp plus one if that is greater. Each change
-- takes one. A session keeps the stamp of its login. The record keeps the latest stamp of each subject that
-- can be set again: the ban, the roles, and each name of the data.

local BAN, ROLES = 'ban', 'roles'
local MAX_DATA_SUBJECTS = 128

-- Longer than a node keeps an entry: see Journal.java.
local STAMP_LIFE_MILLIS = 7 * 3600 * 1000

local function take_stamp(record)
  record.stamp = math.max(now * STAMPS_PER_MILLI, record.stamp + 1)
end

-- start: ";<name>="
local function subject_of_data(start)
  return string.sub(redis.sha1hex(start), 1, 12)
end

-- The subject's stamp, or 0; and the short id of the call that set it.
local function stamp_of(record, subject)
  local stamp, call = string.match(record.subjects, ' ' .. subject .. ':(%d+):(%S+)')
  return tonumber(stamp or 0), call
end

local function note_stamp(record, subject, stamp, call)
  local kept = { string.format(' %s:%d:%s', subject, stamp, string.sub(call, 1, SHORT_ID)) }
  for text, other, its_stamp in string.gmatch(record.subjects, '( (%w+):(%d+):%S+)') do
    local has_room = #kept < MAX_DATA_SUBJECTS or other == BAN or other == ROLES
    if other ~= subject and has_room and its_stamp / STAMPS_PER_MILLI + STAMP_LIFE_MILLIS >= now then
      kept[#kept + 1] = text
    end
  end
  record.subjects = table.concat(kept)
end

-- The record must outlive an unban, or another node's older ban would find nothing that overrules it.
local function set_ban(record, stamp, call, banned_until)
  record.banned_until = banned_until
  record.keep_until = math.max(record.keep_until, now + STAMP_LIFE_MILLIS)
  note_stamp(record, BAN, stamp, call)
end
