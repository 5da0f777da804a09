-- KEYS: stamp, entry, lease.
-- ARGV: a token in case there is no stamp, the generation, and the milliseconds
-- for which to keep the lease and the stamp.
-- Returns the stamp, whether the lease was taken, the entry and its time to live.
local found = redis.call('MGET', KEYS[1], KEYS[2], KEYS[3])
local stamp = (found[1] or ARGV[1]):sub(1, 8)
if not found[1] then
  redis.call('SET', KEYS[1], stamp, 'PX', ARGV[4])
elseif redis.call('PTTL', KEYS[1]) < tonumber(ARGV[4]) then
  redis.call('PEXPIRE', KEYS[1], ARGV[4])
end
-- A lease from before an eviction is for a load that will not be stored.
local free = found[3] ~= stamp .. ARGV[2]
if free then
  redis.call('SET', KEYS[3], stamp .. ARGV[2], 'PX', ARGV[3])
end
return {stamp, free and 1 or 0, found[2] or '', redis.call('PTTL', KEYS[2])}
