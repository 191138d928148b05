// Package unserved finds the objects of a run that something would act on in a real cluster, and that nothing does here.
// A controller that waits for one of them waits in vain, and one that gets it wrong is not found out.
package unserved
