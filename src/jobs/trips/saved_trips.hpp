#pragma once

#include "engine/job.hpp"
#include "geoshard/trips.hpp"
#include "jobs/trips/results.hpp"

namespace geoshard::trips {

/// Whether it is a table of trips in our layout or in Esri's.
bool holds_saved_trips(const TableSchema& schema);

/// Whether the input is an Esri trips table whose cells no option replaces.
bool keeps_printed_cells(const TripsOptions& options, const Input& table);

/// Collective. Reads trips tables in our layout or in Esri's.
void read_saved_trips(Job& job, Input& table, bool printed_cells, const CarriedColumns& carried,
                      Results& results);

}  // namespace geoshard::trips
