-- Stands after buckets.lua, for calls in which a limit has prefetch. PrefetchingBuckets.java explains blocks.
--
-- keys   the buckets; then, for each bucket with prefetch, the key of its blocks
-- args   for each bucket, as in buckets.lua: t, s or p; then, for each key of blocks,
--        "<the bucket's position> <old block's id> <its unused tokens> <new block's id> <tokens wanted>"
-- Reply  as in buckets.lua; then, for each key of blocks, the size of the new block
--
-- The blocks have a key of their own, so that a bucket has one form, with or without prefetch.

local HOLD_MICROS = 1000000

-- A stored block is (id, size, end of its hold). The oldest comes first.
local BLOCK_FORM, BLOCK_LENGTH = '>I7I7I7', 21

local lists = {}

local function blocks_at(key)
  if not lists[key] then
    local list, stored = {}, redis.call('GET', key) or ''
    for at = 1, #stored - BLOCK_LENGTH + 1, BLOCK_LENGTH do
      local id, size, held_until = struct.unpack(BLOCK_FORM, stored, at)
      -- After Redis's clock steps back, a hold must not last longer.
      if held_until > now_micros + HOLD_MICROS then
        held_until, list.changed = now_micros + HOLD_MICROS, true
      end
      list[#list + 1] = { id = id, size = size, held_until = held_until }
    end
    lists[key] = list
  end
  return lists[key]
end

-- Takes back what the bucket has refilled into the room of blocks, and drops the blocks whose hold has
-- ended. When a hold ended, the bucket lacked at least that block and all later ones.
local function keep_room(bucket, list)
  local charge, room = bucket.charge, 0
  for i = #list, 1, -1 do
    room = room + list[i].size
    local lacking, since_end = room, now_micros - list[i].held_until
    if since_end > 0 then
      lacking = room - math.floor(since_end * charge.rate / charge.period)
      table.remove(list, i)
      list.changed, bucket.changed = true, true
    end
    if lacking >= bucket.used then
      bucket.used, bucket.fraction = math.min(lacking, charge.capacity), 0
    end
  end
end

local function position_of(list, id)
  for i = 1, #list do
    if list[i].id == id then
      return i
    end
  end
end

-- Tokens come back only while their room is held. So a replay, which finds no block, adds nothing.
local function return_block(bucket, list, id, unused)
  local position = position_of(list, id)
  if position then
    bucket.used = bucket.used - math.min(unused, table.remove(list, position).size)
    if bucket.used <= 0 then
      bucket.used, bucket.fraction = 0, 0
    end
    list.changed, bucket.changed = true, true
  end
end

-- A block gets at most half of what is left, so the last tokens go to callers on any node.
local function draw_block(bucket, list, id, wanted)
  local size = math.min(wanted, math.floor((bucket.charge.capacity - bucket.used) / 2))
  if size == 0 or position_of(list, id) then
    return 0
  end
  list[#list + 1] = { id = id, size = size, held_until = now_micros + HOLD_MICROS }
  bucket.used = bucket.used + size
  list.changed, bucket.changed = true, true
  return size
end

function run(keys, args)
  local charges, draws = {}, {}
  for i = 1, #args do
    local position, old_id, unused, new_id, wanted = string.match(args[i], '^(%d+) (%d+) (%d+) (%d+) (%d+)$')
    if position then
      position = tonumber(position)
      local bucket = bucket_at(keys[position], parsed[args[position]] or parse(args[position]))
      local list = blocks_at(keys[i])
      list.charge = bucket.charge
      keep_room(bucket, list)
      return_block(bucket, list, tonumber(old_id), tonumber(unused))
      draws[#draws + 1] = {
        position = position, bucket = bucket, list = list, id = tonumber(new_id), wanted = tonumber(wanted),
      }
    else
      charges[i] = args[i]
    end
  end

  local reply = take_all(keys, charges)
  for _, draw in ipairs(draws) do
    local taken = reply[3 * draw.position - 2] == 1
    reply[#reply + 1] = taken and draw_block(draw.bucket, draw.list, draw.id, draw.wanted) or 0
  end
  return reply
end

-- The key stays until the bucket has had time to refill the room of every block.
local function save_blocks(key, list)
  if #list == 0 then
    redis.call('DEL', key)
    return
  end
  local parts, room = {}, 0
  for i, block in ipairs(list) do
    parts[i], room = struct.pack(BLOCK_FORM, block.id, block.size, block.held_until), room + block.size
  end
  local ttl = (HOLD_MICROS + room * list.charge.period / list.charge.rate) / 1000
  set_until(key, table.concat(parts), now + math.floor(math.min(ttl, MAX_TTL_MILLIS)) + 2)
end

local save_buckets = finish

function finish()
  save_buckets()
  for key, list in pairs(lists) do
    if list.changed then
      save_blocks(key, list)
    end
  end
end
