-- KEYS: windows. ARGV: for each, packed: the limit, and the window's length in
-- microseconds. A key is named once for each call.
-- Returns for each how many calls were free, and the microseconds until the
-- oldest that counts expires.
--
-- A window is its total, then groups, oldest first: when they expire, and how
-- many calls. The calls of one sixteenth of the window form one group.
local time = redis.call('TIME')
local now = time[1] * 1e6 + time[2]
local windows = redis.call('MGET', unpack(KEYS))
local pack, read, floor = struct.pack, struct.unpack, math.floor
local replies, lifetimes, latest = {}, {}, {}

for i = 1, #KEYS do
  local limit, per = read('>I4I8', ARGV[i])
  local window = latest[KEYS[i]] or windows[i] or '\0\0\0\0'
  local total, first, size = read('>I4', window), 5, #window
  local oldest
  while first < size do
    local expires, calls = read('>dI4', window, first)
    if expires > now then
      oldest = expires
      break
    end
    total, first = total - calls, first + 12
  end

  local free = limit - total
  if free > 0 then
    local expires, calls, last = now + per, 1, size
    if oldest then
      local newest, before = read('>dI4', window, size - 11)
      if expires - expires % floor(per / 16) <= newest then
        calls, last = before + 1, size - 12
        if newest > expires then -- the clock has gone back
          expires = newest
        end
      end
    end
    if first > last then
      oldest = expires
      window = pack('>I4dI4', total + 1, expires, calls)
    else
      window = pack('>I4c0dI4', total + 1, window:sub(first, last), expires, calls)
    end
    latest[KEYS[i]] = window
  end
  if latest[KEYS[i]] and KEYS[i + 1] ~= KEYS[i] then -- calls in a row take one write
    -- Formatting a number costs as much as the command.
    local lifetime = lifetimes[per] or string.format('%.0f', per / 1000 + 2)
    lifetimes[per] = lifetime
    redis.call('PSETEX', KEYS[i], lifetime, latest[KEYS[i]])
  end
  replies[2 * i - 1], replies[2 * i] = free, oldest - now
end
return replies
