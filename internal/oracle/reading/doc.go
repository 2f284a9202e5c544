// Package reading compares dagmorph's reading of Python with what Airflow and
// CPython make of the same files. It holds only tests.
package reading
