//! The tests of the library's interface and of the program. They are one binary, since each more takes long
//! to link.

mod approximate;
mod benchmarks;
mod boards;
mod campaign;
mod checkpoints;
mod cli;
mod common;
mod counts;
mod devices;
mod docs;
mod drivers;
mod evidence;
mod failing_system;
mod files;
mod interface;
mod interruptions;
mod mutations;
mod notation;
mod options;
mod publishing;
mod short_cuts;
mod skipping;
mod solutions;
mod splices;
mod stress;
mod symmetric;
mod tables;
mod terminal;
mod traces;
mod variants;
