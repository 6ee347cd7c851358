package fairlead

var DecodeResponse = decodeResponse
