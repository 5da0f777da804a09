package async

// A list holds tasks in the order of their arrival. A task is in at most one.
type list struct {
	first, last *task
	len         int
}

// take moves a task to the end of the list.
func (l *list) take(t *task) {
	t.unlist()
	if t.list, t.prev = l, l.last; l.last == nil {
		l.first = t
	} else {
		l.last.next = t
	}
	l.last = t
	l.len++
}

func (l *list) appendTo(tasks []*task) []*task {
	for t := l.first; t != nil; t = t.next {
		tasks = append(tasks, t)
	}
	return tasks
}

func (t *task) unlist() {
	l := t.list
	if l == nil {
		return
	}
	if t.prev == nil {
		l.first = t.next
	} else {
		t.prev.next = t.next
	}
	if t.next == nil {
		l.last = t.prev
	} else {
		t.next.prev = t.prev
	}
	t.list, t.prev, t.next = nil, nil, nil
	l.len--
}
