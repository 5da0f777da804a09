-- KEYS: the stream of evictions. ARGV: a field and its value. A put may add the texts
-- by which a notice names its cache, its key, and all keys.
-- For such a put it returns the microseconds for which no notice has evicted the key.
local keepSeconds, maxRead = 15, 128
local time = redis.call('TIME')

local function evicts(fields)
  local function has(text) return fields[2]:find(text, 1, true) end
  return fields[1] ~= ARGV[1] or has(ARGV[3]) and (has(ARGV[4]) or has(ARGV[5]))
end

local quiet = keepSeconds * 1e6
local horizon = string.format('%.0f', (time[1] - keepSeconds) * 1000)
if ARGV[3] then
  for i, entry in ipairs(redis.call('XREVRANGE', KEYS[1], '+', horizon, 'COUNT', maxRead)) do
    if i == maxRead or evicts(entry[2]) then -- what was not read may have evicted it
      local latest = (entry[1]:match('%d+') + 1) * 1000 -- an id has whole milliseconds
      quiet = math.max(time[1] * 1e6 + time[2] - latest, 0)
      break
    end
  end
end

redis.call('XTRIM', KEYS[1], 'MINID', '~', horizon) -- the first write, for a full Redis
redis.call('XADD', KEYS[1], '*', ARGV[1], ARGV[2])
return quiet
