-- Stands after buckets.lua, for calls in which a limit has a lock, counts failures or goes by the
-- calendar. Times are microseconds.
--
-- keys   for each bucket, three: the bucket or its calendar count, its lock, and its failures; a refund adds its mark
-- args   for each bucket, "<as in buckets.lua>;<length of a lock, or 0>;<fill>;<when it was taken>;<edges>"
--        For a limit on failures, fill is the time that its empty bucket takes to fill; for any other it is 0.
--        The edges are the starts of calendar periods in a row, or nothing. There are two more actions:
--          u  undo a call: give its cost back unless its period has ended, and lift the lock
--          f  fill the bucket, and lift the lock
-- Reply  now; then, for t, s and p, five numbers a bucket: the three of buckets.lua, the rest of the
--        lock, and the time until the calendar period ends or remembered failures are forgotten. Empty, with
--        nothing done, if now is outside the edges.

local timed_charges = {}

local function parse_timed(text)
  local plain, lock_micros, fill_micros, taken_at, edges = string.match(text, '^([^;]+);(%d+);(%d+);(%d+);(.*)$')
  local charge = parse(plain)
  charge.lock_micros, charge.fill_micros, charge.taken_at = tonumber(lock_micros), tonumber(fill_micros), tonumber(taken_at)
  charge.on_failures = charge.fill_micros > 0
  charge.remembers = charge.on_failures and charge.lock_micros > 0 and edges == ''
  if edges ~= '' then
    charge.edges = {}
    for edge in string.gmatch(edges, '%d+') do
      edge = tonumber(edge)
      charge.edges[#charge.edges + 1] = edge
      if edge <= now_micros then
        charge.period_start = edge
      elseif not charge.period_end then
        charge.period_end = edge
      end
    end
  end
  timed_charges[text] = charge
  return charge
end

local function state_at(key, charge)
  return charge.edges and load_count(key, charge) or bucket_at(key, charge)
end

-- All that is stored for a call's bucket number i.
local function open(keys, i, charge)
  local it = { charge = charge, key = keys[3 * i - 2], lock_key = keys[3 * i - 1], failures_key = keys[3 * i] }
  it.state = state_at(it.key, charge)
  it.failures = charge.remembers and load_failures(it.failures_key) or no_failures()
  return it
end

local function set_used(it, used)
  local state = it.state
  state.used, state.changed = math.max(used, 0), true
  if used <= 0 then
    state.fraction = 0
  end
  if it.charge.edges then
    save_count(it.key, state, it.charge)
  end
end

-- The tokens used, their fraction, and for how long nothing refills.
local function usage(it)
  local state, charge = it.state, it.charge
  local remembered = remembered_for(it.failures, charge)
  if remembered > 0 then
    return math.max(state.used, math.min(it.failures.used, charge.capacity)), 0, remembered
  end
  return state.used, state.fraction, charge.edges and charge.period_end - now_micros or 0
end

local function spend(it)
  local charge = it.charge
  local used, in_bucket = usage(it) + charge.cost, it.state.used + charge.cost
  if charge.remembers then
    if remembered_for(it.failures, charge) == 0 then
      it.failures = no_failures()
    end
    add_failure(it.failures, used)
  end
  if charge.lock_micros > 0 and used == charge.capacity then
    it.lock_left = lock(it.lock_key, charge.lock_micros)
    it.failures.raised, in_bucket = used - in_bucket, used
  end
  set_used(it, in_bucket)
  if charge.on_failures then
    save_failures(it.failures_key, it.failures, charge)
  end
end

local function take_timed(keys, charges)
  local all, admitted = {}, true
  for i, charge in ipairs(charges) do
    local it = open(keys, i, charge)
    it.lock_left = lock_left(it.lock_key, charge.lock_micros)
    it.can_pay = it.lock_left == 0 and usage(it) + charge.cost <= charge.capacity
    all[i], admitted = it, admitted and (it.can_pay or charge.action ~= 't')
  end

  local reply = { now_micros }
  for _, it in ipairs(all) do
    local taken, at = admitted and it.can_pay and it.charge.action ~= 'p', #reply
    if taken then
      spend(it)
    end
    local used, fraction, standstill = usage(it)
    reply[at + 1], reply[at + 2], reply[at + 3] = taken and 1 or 0, used, fraction
    reply[at + 4], reply[at + 5] = it.lock_left, standstill
  end
  return reply
end

local function refund(it)
  local charge, failures = it.charge, it.failures
  local action = charge.action
  local tokens = action == 'f' and MAX_EXACT or charge.cost
  failures.used = math.max(failures.used - tokens, 0)
  if action == 'u' then
    remove_time(failures, charge.taken_at)
    tokens, failures.raised = tokens + (failures.raised or 0), nil
  end
  if not (action == 'u' and charge.edges and charge.taken_at < charge.period_start) then
    set_used(it, it.state.used - tokens)
  end
  if action ~= 'g' and charge.lock_micros > 0 then
    redis.call('DEL', it.lock_key)
  end
  if charge.on_failures then
    if action ~= 'g' and usage(it) == 0 then
      redis.call('DEL', it.failures_key)
    else
      save_failures(it.failures_key, failures, charge)
    end
  end
end

-- The mark makes a replay do nothing, as in buckets.lua.
local function give_back_timed(keys, charges)
  if add_until(keys[#keys], '', ARGV[1] + 1000) then
    for i, charge in ipairs(charges) do
      refund(open(keys, i, charge))
    end
  end
  return { now_micros }
end

function run(keys, args)
  local charges = {}
  for i = 1, #args do
    local charge = timed_charges[args[i]] or parse_timed(args[i])
    if charge.edges and not (charge.period_start and charge.period_end) then
      return {}
    end
    charges[i] = charge
  end
  return (#keys > 3 * #args and give_back_timed or take_timed)(keys, charges)
end
