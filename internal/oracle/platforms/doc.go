// Package platforms holds the suite in which real Airflow runs each platform's
// real operators against stand-ins on loopback. The stand-ins record what they
// are sent, check it with the platform's own types where Python has those, and
// fail any job that has the argument FAIL. A task's id may choose more that
// befalls it: see course.py.
package platforms
