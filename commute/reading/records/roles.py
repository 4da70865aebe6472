"""The usual headers of records and cell tables, as `plain` gives them."""

# Of groups divided by a bar, an earlier one wins.
_HEADERS = {
    "user": """userid uid user 用户id 用户标识 用户编号 用户 用户唯一标识 | imsi
        | msisdn 手机号 手机号码 | pid personid person subscriberid subscriber deviceid device
        callerid usrid userno userhash hashid msid isdn caid maid adid idfa advertiserid
        | imei phone mobile mdn 用户号码 设备号 | id 编号""",
    "time": """timestamp datetime 时间戳 日期时间 | time 时间
        | stime starttime start startedat begintime 开始时间 起始时间 进入时间
        | eventtime recordtime trackedat stamp ts unixtime epoch localtime timestampms
        proceduretime procedurestarttime 信令时间 记录时间 发生时间 定位时间 采集时间 上报时间 时刻
        | utctime timeutc timestamputc datetimeutc | t | hour 小时""",
    "date": "date 日期 | day dt dayid statdate | startdate sdate begindate 开始日期",
    "end": "etime endtime end finishedat stoptime leavetime exittime 结束时间 离开时间 终止时间",
    "end_date": "enddate edate 结束日期 离开日期",
    "duration": """duration dur dwell 时长
        | .*duration.* dwell.* .*时长.* [停驻]留时间.*
        staytime.* staylen.* staysec.* staymin.* stayhours?""",
    "lon": """lon lng long longitude longitud longitudine 经度
        | 基站经度 小区经度 celllon celllng celllongitude towerlon gpslon gpslng weightedcentroidlon
        | x easting | .*lon .*lng .*longitude .*经度""",
    "lat": """lat latitude latitud latitudine 纬度
        | 基站纬度 小区纬度 celllat celllatitude towerlat gpslat weightedcentroidlat
        | y northing | .*lat .*latitude .*纬度""",
    "position": "geometry geom thegeom wkt wkb shape 经纬度 lonlat lnglat | .*geohash.*",
    "area": "lac lacid 位置区码 位置区 位置区编码 | tac tacid area",
    "cell": """laci lacci laccell laccellid | cgi ecgi
        | cellid cell ci cid eci 小区号 小区id 小区编号 | 基站号 基站id 基站编号
        | towerid tower antennaid antenna siteid stationid 基站 小区
        | gridid grid gridno gridcode 网格 网格id 网格号 网格编号 栅格id 栅格编号""",
    "trigger": """trigger triggertype 触发类型 触发方式 | eventtype 事件类型 信令类型
        | event eventcode 事件""",
}
USUAL = {role: headers.split("|") for role, headers in _HEADERS.items()}
ROLES = {name: role for role, groups in USUAL.items() for name in " ".join(groups).split()}
STARTS = USUAL["time"][2]
CELLS_WITH_AREA = " ".join(USUAL["cell"][:2]).split()
