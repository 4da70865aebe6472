"""The stated limits. Each lies above what users really bring, and is refused quickly."""

CONFIG_BYTES = 1 << 20
LINE_BYTES = 1 << 16
ARCHIVE_EXPANSION = 1000  # expanded size over stored size; real records reach about 20
SHEET_CELLS = 50_000_000
LOOKUP_ROWS = 10_000_000  # of a cell table or a census
STAY_DAYS = 92
ZONES = 50_000
ZONE_ROWS = 200_000  # a zone may have a row for each of its parts
SPAN_DAYS = 3660
DEVICE_RECORDS = 25_000_000  # of one id
