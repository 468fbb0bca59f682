-- Gives a realm its own copy of a bucket and a lock that release 0.2.0 stored, when all realms shared the default realm's
-- keys. The originals stay, since any other realm may need them too.
--
-- keys   the realm's mark that it has its copy; the default realm's failures, which 0.2.0 never wrote; then pairs of
--        an original and its copy
-- args   how long the originals can last, in ms
-- Reply  empty

function run(keys, args)
  if not redis.call('GET', keys[1]) and not redis.call('GET', keys[2]) then
    for i = 3, #keys, 2 do
      local original = redis.call('GET', keys[i])
      if original then
        add_until(keys[i + 1], original, now + args[1])
        set_until(keys[1], '', now + args[1])
      end
    end
  end
  return {}
end
