-- KEYS: a stamp. ARGV: a token in case there is none, and the milliseconds for
-- which to keep it.
-- Returns the token, and the microseconds since its eviction or -1.
local value = redis.call('GET', KEYS[1])
if not value then
  redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2])
  return {ARGV[1], -1}
end
if redis.call('PTTL', KEYS[1]) < tonumber(ARGV[2]) then
  redis.call('PEXPIRE', KEYS[1], ARGV[2])
end
local evicted = tonumber(value:sub(9))
if not evicted then
  return {value, -1}
end
local time = redis.call('TIME')
return {value:sub(1, 8), math.max(time[1] * 1e6 + time[2] - evicted, 0)}
