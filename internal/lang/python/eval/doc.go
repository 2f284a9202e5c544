// Package eval works out what a Python module computes, as far as its source
// tells, and without any effect on the world.
//
// It is an interpreter with one more kind of value: an [Unknown] stands for
// whatever a library would return, and remembers how to compute it. Operations
// on Unknowns give Unknowns. Where one would decide the flow of control, the
// evaluator undoes the smallest enclosing expression, call or statement and
// keeps it as source (a [Block]) whose results are Unknown in turn. That is
// sound only if the code leaves existing objects alone and cannot reach a
// [Guarded] value. Code that does change older objects can be passed over, which
// makes those Unknown too. Otherwise the evaluator stops with a [Refusal].
//
// The package knows nothing of Airflow. A [Host] supplies the library whose
// use is to be observed.
//
// Python's exceptions and Refusals travel as panics, which [Thread.Do] turns
// into errors. Every method of Thread that evaluates must run within Do.
package eval
