-- The failures that a limit with lockFor remembers until it locks. Failures.java explains them, and must agree.
--
-- Every limit on failures writes this key beside a bucket that is in use, even if it remembers nothing. By that,
-- inherit.lua tells the default realm's bucket from one that all realms shared.

-- Stored failures are numbers of one size: used; raised plus one, or 0 if they have not locked; and the times.
local NUMBER_FORM, NUMBER_LENGTH = '>I7', 7
local MAX_TIMES = 16

local function no_failures()
  return { used = 0, times = { 0 } }
end

local function load_failures(key)
  local stored = redis.call('GET', key)
  if not stored or #stored < 3 * NUMBER_LENGTH or #stored % NUMBER_LENGTH ~= 0 then
    return no_failures()
  end
  local numbers = {}
  for at = 1, #stored, NUMBER_LENGTH do
    numbers[#numbers + 1] = (struct.unpack(NUMBER_FORM, stored, at))
  end
  local used, raised = table.remove(numbers, 1), table.remove(numbers, 1)
  return { used = used, raised = raised > 0 and raised - 1 or nil, times = numbers }
end

-- The key outlasts the bucket, the count and the lock.
local function save_failures(key, failures, charge)
  local stored = struct.pack('>I7I7', failures.used, failures.raised and failures.raised + 1 or 0)
  for _, time in ipairs(failures.times) do
    stored = stored .. struct.pack(NUMBER_FORM, time)
  end
  local expiry = math.max(now_micros + math.max(charge.fill_micros, charge.lock_micros), charge.period_end or 0)
  set_until(key, stored, math.floor(expiry / 1000) + 2)
end

-- The microseconds until they are forgotten; 0 if they have been, or have locked the bucket.
local function remembered_for(failures, charge)
  local last = 0
  for _, time in ipairs(failures.times) do
    last = math.max(last, time)
  end
  if not charge.remembers or failures.raised or failures.used == 0 or last == 0 then
    return 0
  end
  return math.max(last + charge.fill_micros - now_micros, 0)
end

local function add_failure(failures, used)
  failures.used = used
  table.insert(failures.times, now_micros)
  if #failures.times > MAX_TIMES then
    table.remove(failures.times, 1)
  end
end

local function remove_time(failures, taken_at)
  for i = #failures.times, 2, -1 do
    if failures.times[i] == taken_at then
      table.remove(failures.times, i)
      return
    end
  end
end
