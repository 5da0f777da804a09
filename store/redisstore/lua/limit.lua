-- KEYS: windows. ARGV: for each, packed: the calls to admit, the limit, and the
-- window's length in microseconds.
-- Returns for each how many calls were free, and the microseconds until the
-- oldest that counts expires.
--
-- A window is its total, then groups, oldest first: when they expire, and how
-- many calls. The calls of one sixteenth of the window form one group.
local time = redis.call('TIME')
local now = time[1] * 1e6 + time[2]
local windows = redis.call('MGET', unpack(KEYS))
local pack, read, floor = struct.pack, struct.unpack, math.floor
local replies, lifetimes = {}, {}

for i = 1, #KEYS do
  local wanted, limit, per = read('>I4I4I8', ARGV[i])
  local window = windows[i] or '\0\0\0\0'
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
    local taken = free < wanted and free or wanted
    local expires, calls, last = now + per, taken, size
    if oldest then
      local newest, before = read('>dI4', window, size - 11)
      if expires - expires % floor(per / 16) <= newest then
        calls, last = before + taken, size - 12
        if newest > expires then -- the clock has gone back
          expires = newest
        end
      end
    end
    if first > last then
      oldest = expires
      window = pack('>I4dI4', total + taken, expires, calls)
    else
      window = pack('>I4c0dI4', total + taken, window:sub(first, last), expires, calls)
    end
    -- Formatting a number costs as much as the command.
    local lifetime = lifetimes[per] or string.format('%.0f', per / 1000 + 2)
    lifetimes[per] = lifetime
    redis.call('PSETEX', KEYS[i], lifetime, window)
  end
  replies[2 * i - 1], replies[2 * i] = free, oldest - now
end
return replies
