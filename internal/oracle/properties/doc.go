// Package properties tests the matcher, the engine and the checker from outside:
// on random graphs with random rules, against brute force, other libraries and a
// simulation of Airflow's scheduler, and on the inputs that Ditto gets wrong.
// Only the comparisons with networkx and with Airflow need Python.
package properties
