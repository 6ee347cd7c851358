package fairlead

var DecodePlan = decodePlan

var EmbeddedModule = embeddedModule
