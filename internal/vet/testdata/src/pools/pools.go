package pools

import "github.com/weft/weft/datasource"

func open() (*datasource.DB, error) {
	datasource.New()                            // want `the DB of datasource.New is dropped`
	if _, err := datasource.New(); err != nil { // want `the DB of datasource.New is dropped`
		return nil, err
	}
	if db, _ := datasource.New(); db != nil {
		return db, nil
	}
	return datasource.New()
}
