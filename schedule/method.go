package schedule

// Method returns the full name of the method that a job runs, or "" if it runs none.
func (s *Scheduler) Method(job string) string {
	if j, err := s.find(job); err == nil {
		return j.method
	}
	return ""
}
