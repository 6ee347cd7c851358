mod grammars;
mod round_trip;
