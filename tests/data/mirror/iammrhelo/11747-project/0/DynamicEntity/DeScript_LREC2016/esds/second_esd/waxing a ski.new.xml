<scripts><script id="1">
<item slot="1" original="Clamp the ski"/>
<item slot="2" original="Drip wax on it"/>
<item slot="3" original="Scrape it off"/>
</script></scripts>
