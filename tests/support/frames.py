"""Small frames for the tests of the Python package."""

from support.program import optional_module

pd = optional_module("pandas")
gpd = optional_module("geopandas")
shapely = optional_module("shapely")


def zones(crs=4326):
    boxes = [shapely.box(0, 0, 1, 1), shapely.box(1, 0, 2, 1), shapely.box(5, 5, 6, 6)]
    index = pd.Index(["west", "east", "far"], name="zone")
    return gpd.GeoDataFrame({"rent": [1, 2, 3]}, index, geometry=boxes, crs=4326).to_crs(crs)


def pickups(crs=4326):
    """Two in the west, one in the east and one in no zone."""
    points = gpd.points_from_xy([0.25, 0.5, 1.5, 3], [0.5] * 4)
    columns = {"fare": [1.5, 2.0, 4.0, 8.0]}
    return gpd.GeoDataFrame(columns, [40, 30, 20, 10], geometry=points, crs=4326).to_crs(crs)


def fixes(zone="UTC"):
    """Vehicles 7 and 8 drive east for five minutes, from 23:30 UTC."""
    start = pd.Timestamp("2024-05-14 23:30", tz="UTC")
    rows = [
        (vehicle, start + pd.Timedelta(minutes=step), 0.5 + step / 100, 0.5 + vehicle / 1e4)
        for vehicle in (7, 8)
        for step in range(6)
    ]
    frame = pd.DataFrame(rows, columns=["vehicle_id", "time", "lon", "lat"])
    return frame.assign(time=frame["time"].dt.tz_convert(zone))
