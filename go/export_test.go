package fairlead

var DecodePlan = decodePlan
