-- Counts a gate's held tokens.
--
-- keys   holds
-- Reply  the count; empty if expired holds are left to drop, so that the caller asks again

function run(keys)
  local holds = open_holds(keys[1])
  save_holds(holds)
  return holds.backlog and {} or { holds.held }
end
