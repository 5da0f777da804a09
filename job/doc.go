// Package job runs methods later, from a queue that outlasts the process.
//
//	//weft:job name=order.expire delay=30m unique="{id}"
//	//weft:tx
//	func (o *Orders) doExpire(ctx context.Context, id int64) error
//
// The generated method stores a job and returns. In a transaction, the job exists if and only
// if that commits. Some node then runs the body, at least once, as the same caller. With
// //weft:tx its writes happen exactly once.
//
// The queue is an [Engine]: pass riverjob.Use or asynqjob.Use to weft.New.
package job
